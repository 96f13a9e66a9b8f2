#!/usr/bin/env python3
"""The same command line as `parallink`."""

from parallink.cli import main

if __name__ == "__main__":
    main()
