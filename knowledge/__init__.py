"""Knowledge bases: identifiers, languages and text analysis."""
