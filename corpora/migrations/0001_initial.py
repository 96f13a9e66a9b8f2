import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import corpora.models
import parallink.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=500)),
                ("domain", models.TextField(default="")),
                ("source", models.TextField(default="")),
                ("licence", models.TextField(default="")),
                ("metadata", parallink.db.JSONTextField(default=dict)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("", "Ordinary work"),
                            ("practice", "Practice"),
                            ("test", "Test"),
                            ("check", "Hidden check"),
                        ],
                        db_default="",
                        default="",
                        max_length=10,
                    ),
                ),
                ("alignment", parallink.db.JSONTextField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.CharField(max_length=120)),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField(blank=True, default="")),
                ("types", parallink.db.JSONTextField(default=corpora.models.default_types)),
                ("strict_types", parallink.db.JSONTextField(default=corpora.models.default_strict_types)),
                ("languages", parallink.db.JSONTextField(default=dict)),
                ("pivot", models.CharField(blank=True, default="", max_length=35)),
                ("chain", models.BooleanField(default=False)),
                ("annotators_per_text", models.PositiveSmallIntegerField(default=3)),
                (
                    "vote_rule",
                    models.CharField(
                        choices=[("majority", "Majority"), ("unanimity", "Unanimity")],
                        default="majority",
                        max_length=12,
                    ),
                ),
                (
                    "vote_method",
                    models.CharField(
                        choices=[("majority", "Majority"), ("weighted", "Weighted")],
                        default="majority",
                        max_length=10,
                    ),
                ),
                ("two_stages", models.BooleanField(default=False)),
                ("scratch_percent", models.PositiveSmallIntegerField(default=0)),
                ("hold_hours", models.PositiveSmallIntegerField(default=48)),
                ("pass_mark", models.PositiveSmallIntegerField(default=80)),
                ("test_attempts", models.PositiveSmallIntegerField(default=3)),
                ("check_every", models.PositiveSmallIntegerField(default=10)),
                ("hide_names", models.BooleanField(default=False)),
                ("excluded", parallink.db.JSONTextField(default=list)),
                ("licence", models.TextField(blank=True, default="")),
                ("guidelines", models.TextField(blank=True, default="")),
                (
                    "suggestions",
                    models.CharField(
                        choices=[
                            ("all", "From local knowledge bases and the annotator’s own work"),
                            ("own", "Only from the annotator’s own work"),
                            ("off", "None"),
                        ],
                        default="all",
                        max_length=3,
                    ),
                ),
                ("live_lookups", models.BooleanField(default=False)),
                ("contact", models.CharField(blank=True, default="", max_length=200)),
                ("site_owned", models.BooleanField(default=False)),
                ("published", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deleted_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("ready", "Ready"),
                            ("done", "Done"),
                            ("discarded", "Discarded"),
                        ],
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("options", parallink.db.JSONTextField(default=dict)),
                ("files", parallink.db.JSONTextField(default=list)),
                ("report", parallink.db.JSONTextField(null=True)),
                ("amendments", parallink.db.JSONTextField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(default=corpora.models.invitation_key, max_length=40, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("annotator", "Annotator"), ("curator", "Curator"), ("owner", "Owner")],
                        max_length=10,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("uses_left", models.PositiveIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Layer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("annotator", "Annotator"),
                            ("gold", "Gold"),
                            ("run", "Run"),
                            ("trial", "Trial"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(default="", max_length=150)),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Annotating"),
                            (2, "Reviewing projections"),
                            (3, "Linking settled spans"),
                        ],
                        db_default=1,
                        default=1,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("linking", "Linking"),
                            ("finished", "Finished"),
                            ("released", "Released"),
                            ("skipped", "Skipped"),
                            ("excluded", "Excluded"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("imported", models.BooleanField(default=False)),
                ("voted", models.BooleanField(db_default=False, default=False)),
                ("weighted", models.BooleanField(db_default=False, default=False)),
                ("unlinked", models.BooleanField(db_default=False, default=False)),
                ("draft", models.BooleanField(db_default=False, default=False)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("annotator", "Annotator"), ("curator", "Curator"), ("owner", "Owner")],
                        max_length=10,
                    ),
                ),
                ("languages", parallink.db.JSONTextField(default=list)),
                ("domains", parallink.db.JSONTextField(default=list)),
                ("agreed_at", models.DateTimeField(null=True)),
                ("agreed_licence", models.TextField(default="")),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.IntegerField()),
                ("end", models.IntegerField()),
                ("repeat", models.SmallIntegerField(db_default=0, default=0)),
                ("type", models.CharField(max_length=150, null=True)),
                ("links", parallink.db.JSONTextField(default=dict)),
                ("extras", parallink.db.JSONTextField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("sentences", parallink.db.JSONTextField()),
                ("content", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=35)),
                ("length", models.PositiveIntegerField()),
                ("unrelated", models.BooleanField(db_default=False, default=False)),
                ("removed_sentences", models.PositiveIntegerField(db_default=0, default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Alignment",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="aligned",
                        serialize=False,
                        to="corpora.document",
                    ),
                ),
                ("groups", parallink.db.JSONTextField()),
                ("confidences", parallink.db.JSONTextField()),
                ("lowest", models.FloatField()),
                ("doubtful", models.PositiveIntegerField()),
                ("stale", models.BooleanField(default=False)),
                ("previous", parallink.db.JSONTextField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="corpora.corpus"
            ),
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)), fields=("slug",), name="one_corpus_per_slug"
            ),
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.CheckConstraint(
                condition=models.Q(("annotators_per_text__gte", 1)), name="corpus_needs_an_annotator"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="corpora.corpus"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="job",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="staged",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpora.import",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="corpora.corpus"
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="created_by",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="layer",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="corpora.corpus"
            ),
        ),
        migrations.AddField(
            model_name="layer",
            name="staged",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpora.import",
            ),
        ),
        migrations.AddField(
            model_name="layer",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="layers",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="corpora.corpus"
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="mention",
            name="layer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="mentions",
                to="corpora.layer",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="previous",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="corpora.revision",
            ),
        ),
        migrations.AddField(
            model_name="text",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="%(class)ss", to="corpora.corpus"
            ),
        ),
        migrations.AddField(
            model_name="text",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="texts", to="corpora.document"
            ),
        ),
        migrations.AddField(
            model_name="text",
            name="revision",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="corpora.revision"
            ),
        ),
        migrations.AddField(
            model_name="text",
            name="staged",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpora.import",
            ),
        ),
        migrations.AddField(
            model_name="layer",
            name="text",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="layers", to="corpora.text"
            ),
        ),
        migrations.AddField(
            model_name="alignment",
            name="corpus",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="alignments",
                to="corpora.corpus",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("staged__isnull", False)), fields=["staged"], name="document_staged"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                condition=models.Q(("staged", None)), fields=("corpus", "key"), name="one_document_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("corpus", "user"), name="one_role_per_member"),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.UniqueConstraint(
                fields=("layer", "start", "end", "repeat"), name="one_mention_per_span"
            ),
        ),
        migrations.AddConstraint(
            model_name="mention",
            constraint=models.CheckConstraint(
                condition=models.Q(("end__gt", models.F("start")), ("start__gte", 0)),
                name="mention_covers_text",
            ),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(
                condition=models.Q(("staged__isnull", False)), fields=["staged"], name="text_staged"
            ),
        ),
        migrations.AddConstraint(
            model_name="text",
            constraint=models.UniqueConstraint(
                condition=models.Q(("staged", None)),
                fields=("document", "language"),
                name="one_text_per_language",
            ),
        ),
        migrations.AddIndex(
            model_name="layer",
            index=models.Index(
                condition=models.Q(("staged__isnull", False)), fields=["staged"], name="layer_staged"
            ),
        ),
        migrations.AddIndex(
            model_name="layer",
            index=models.Index(
                condition=models.Q(("state", "open")), fields=["corpus", "started_at"], name="open_layers"
            ),
        ),
        migrations.AddIndex(
            model_name="layer",
            index=models.Index(
                condition=models.Q(("unlinked", True)), fields=["corpus"], name="unlinked_golds"
            ),
        ),
        migrations.AddConstraint(
            model_name="layer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("staged", None)),
                fields=("text", "kind", "name", "stage"),
                name="one_layer_per_author",
            ),
        ),
        migrations.AddIndex(
            model_name="alignment",
            index=models.Index(fields=["corpus", "lowest"], name="corpora_ali_corpus__dc4f0c_idx"),
        ),
    ]
