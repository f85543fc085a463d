import uuid

import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotator.models.base
import annotator.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Covariate",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=40)),
                ("is_number", models.BooleanField()),
            ],
            options={
                "ordering": ["created_at", "name"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ingest", "Reading"),
                            ("import_check", "Checking an import"),
                            ("import", "Importing"),
                            ("track", "Tracking"),
                            ("motion", "Finding repetitions in"),
                            ("pre_label", "Pre-labelling"),
                            ("brows", "Suggesting eyebrow events"),
                            ("brow_refit", "Refitting the eyebrow detector"),
                            ("learn", "Learning from corrections"),
                            ("fine_tune", "Fine-tuning"),
                            ("bias", "Scoring engines"),
                            ("plan", "Handing out new work"),
                            ("agreement", "Measuring agreement"),
                            ("review", "Filling the review queue"),
                            ("release", "Freezing a release"),
                            ("export", "Exporting"),
                            ("demo", "Making the demo"),
                        ],
                        max_length=20,
                    ),
                ),
                ("details", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("refused", "Refused"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("message", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("heartbeat_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="KeyFrame",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("frame_index", models.PositiveIntegerField()),
                ("repetition", models.PositiveSmallIntegerField(null=True)),
                ("phase", models.CharField(blank=True, max_length=20)),
                ("proposed", models.BooleanField(default=False)),
                ("box", models.JSONField(null=True)),
                ("prepared", models.BooleanField(default=False)),
                ("engine_ran", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["frame_index"],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("code", models.CharField(max_length=40)),
                ("group", models.CharField(blank=True, max_length=40)),
                (
                    "consent",
                    models.CharField(
                        choices=[
                            ("not_recorded", "Not Recorded"),
                            ("annotations", "Annotations only"),
                            ("pictures", "Pictures"),
                            ("video", "Video with sound"),
                        ],
                        default="not_recorded",
                        max_length=20,
                    ),
                ),
            ],
            options={
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="PredictionSet",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=80)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("engine", "Engine"),
                            ("imported", "Imported"),
                            ("loso", "Loso"),
                            ("ltgo", "Ltgo"),
                        ],
                        max_length=20,
                    ),
                ),
                ("engine", models.CharField(blank=True, max_length=40)),
                ("weights_sha256", models.CharField(blank=True, max_length=64)),
                ("trained_on", models.CharField(blank=True, max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=120)),
                ("synthetic", models.BooleanField(default=False)),
                ("seed", models.PositiveIntegerField(default=annotator.models.studies.new_seed)),
                ("engine", models.CharField(max_length=40)),
                ("scale_definition", models.JSONField()),
                ("control_group", models.CharField(blank=True, max_length=40)),
                ("last_number_gone", models.PositiveIntegerField(default=0)),
                ("is_deleted", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined"),
                ),
                ("name", models.CharField(max_length=120)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("creates_studies", models.BooleanField(default=False)),
                ("is_demo", models.BooleanField(default=False)),
                ("sign_in_epoch", models.PositiveIntegerField(default=0)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=80)),
                ("token_sha256", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                ("used_on", models.DateField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("sign_in", "Sign-ins and accounts"),
                            ("view", "Media views"),
                            ("work", "Submissions and reviews"),
                            ("change", "Changes"),
                            ("role", "Roles and invitations"),
                            ("export", "Exports and downloads"),
                            ("erasure", "Withdrawals and deletions"),
                        ],
                        default="change",
                        max_length=10,
                    ),
                ),
                ("action", models.CharField(max_length=60)),
                ("study_id", models.UUIDField(null=True)),
                ("subject", models.CharField(max_length=80)),
                ("details", models.JSONField(default=dict)),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                ("is_admin", models.BooleanField(default=False)),
                ("is_clinician", models.BooleanField(default=False)),
                ("is_annotator", models.BooleanField(default=False)),
                ("is_reviewer", models.BooleanField(default=False)),
                ("unblinded", models.BooleanField(default=False)),
                ("left_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("options", models.JSONField(default=dict)),
                ("probes", models.JSONField(default=dict)),
                ("report", models.JSONField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.job",
                    ),
                ),
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.member"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AgreementReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("figures", models.JSONField()),
                ("computed_at", models.DateTimeField(auto_now=True)),
                (
                    "viewer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="agreement_report",
                        to="annotator.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CovariateValue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("visit", models.CharField(blank=True, max_length=40)),
                ("value", models.CharField(max_length=40)),
                (
                    "covariate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="values",
                        to="annotator.covariate",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="covariate_values",
                        to="annotator.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("points", models.JSONField(null=True)),
                (
                    "key_frame",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="annotator.keyframe",
                    ),
                ),
                (
                    "prediction_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="annotator.predictionset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PreLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("engine", models.CharField(max_length=40)),
                ("weights_sha256", models.CharField(max_length=64)),
                ("method", models.CharField(blank=True, default="", max_length=80)),
                ("correction", models.PositiveIntegerField(default=0)),
                ("points", models.JSONField()),
                ("confidence", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "key_frame",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pre_labels",
                        to="annotator.keyframe",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("number", models.PositiveIntegerField()),
                ("visit", models.CharField(blank=True, max_length=40)),
                ("file_name", models.CharField(max_length=255)),
                ("sha256", models.CharField(max_length=64)),
                ("is_photo", models.BooleanField(default=False)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("frame_count", models.PositiveIntegerField()),
                ("duration_s", models.FloatField()),
                ("has_sound", models.BooleanField(default=False)),
                ("codec", models.CharField(max_length=40)),
                ("face_share", models.FloatField(null=True)),
                ("face_box", models.JSONField(null=True)),
                ("key_frames_chosen", models.BooleanField(default=False)),
                ("has_depth", models.BooleanField(default=False)),
                ("eye_distance_mm", models.FloatField(null=True)),
                ("mirrored", models.BooleanField(default=False)),
                ("trim_first", models.PositiveIntegerField(default=0)),
                ("trim_last", models.PositiveIntegerField(null=True)),
                ("followed", models.JSONField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="recordings",
                        to="annotator.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recordings",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Motion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("signal", models.CharField(blank=True, max_length=20)),
                ("curve", models.JSONField(default=list)),
                ("repetitions", models.JSONField(default=list)),
                ("summary", models.JSONField(null=True)),
                ("doubts", models.JSONField(default=list)),
                ("checks", models.JSONField(default=list)),
                ("confirmed", models.BooleanField(default=False)),
                ("basis", models.CharField(blank=True, max_length=200)),
                ("automatic", models.BooleanField(default=False)),
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="motion",
                        to="annotator.recording",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="keyframe",
            name="recording",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="key_frames",
                to="annotator.recording",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="recording",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="annotator.recording",
            ),
        ),
        migrations.CreateModel(
            name="BrowSuggestions",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("method", models.CharField(max_length=40)),
                ("weights_sha256", models.CharField(blank=True, max_length=64)),
                ("segments", models.JSONField()),
                ("sure_events", models.PositiveIntegerField(default=0)),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="brow_suggestions",
                        to="annotator.recording",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("landmarks", "Landmarks"),
                            ("rating", "Ratings"),
                            ("intervals", "Eyebrows"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "round",
                    models.CharField(
                        choices=[
                            ("calibration", "Calibration"),
                            ("first", "First"),
                            ("second", "Second"),
                            ("repeat", "Repeat"),
                            ("adjudication", "Adjudication"),
                        ],
                        max_length=20,
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("submitted", "Submitted"),
                            ("locked", "Locked"),
                            ("handed_on", "Handed On"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                (
                    "start",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("pre_label", "Pre-label"),
                            ("mean_shape", "Mean Shape"),
                            ("suggestions", "Suggestions"),
                            ("blank", "Blank"),
                            ("imported", "Imported"),
                        ],
                        max_length=20,
                    ),
                ),
                ("start_points", models.JSONField(null=True)),
                ("opened_at", models.DateTimeField(null=True)),
                ("informed_at", models.DateTimeField(null=True)),
                (
                    "repeat_of",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repeat",
                        to="annotator.assignment",
                    ),
                ),
                (
                    "suggestions",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="assignments",
                        to="annotator.browsuggestions",
                    ),
                ),
                (
                    "key_frame",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotator.keyframe",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotator.member",
                    ),
                ),
                (
                    "pre_label",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="annotator.prelabel",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotator.recording",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=60)),
                ("facts", models.JSONField(encoder=annotator.models.base.PortableJSON)),
                ("tally", models.JSONField(encoder=annotator.models.base.PortableJSON)),
                ("is_blocked", models.BooleanField(default=False)),
                (
                    "reissue_of",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reissue",
                        to="annotator.release",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.AddField(
            model_name="predictionset",
            name="release",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="prediction_sets",
                to="annotator.release",
            ),
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("choices", models.JSONField()),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("summary", models.JSONField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="annotator.member",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="annotator.release",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ReleasedRecording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("split", models.CharField(blank=True, max_length=20)),
                ("part", models.JSONField(encoder=annotator.models.base.PortableJSON)),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.participant",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="released",
                        to="annotator.recording",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recordings",
                        to="annotator.release",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("basis", models.PositiveBigIntegerField()),
                ("is_author", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("given_up", "Given Up"),
                            ("sent_back", "Sent Back"),
                            ("proposed", "Proposed"),
                            ("adjudicated", "Adjudicated"),
                            ("consensus", "Consensus"),
                        ],
                        default="held",
                        max_length=20,
                    ),
                ),
                ("held_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review",
                        to="annotator.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReviewItem",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("landmarks", "Landmarks"),
                            ("rating", "Ratings"),
                            ("intervals", "Eyebrows"),
                        ],
                        max_length=20,
                    ),
                ),
                ("basis", models.PositiveBigIntegerField(default=0)),
                ("disagreement", models.FloatField(null=True)),
                (
                    "sampled_as",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("untouched", "Sampled: submitted without a correction"),
                            ("unusual", "Sampled: among the least usual shapes"),
                            ("at_random", "Sampled at random"),
                        ],
                        max_length=20,
                    ),
                ),
                ("rank", models.FloatField(default=0)),
                ("requested", models.BooleanField(default=False)),
                ("settled", models.BooleanField(default=False)),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.review",
                    ),
                ),
                (
                    "handed_to",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.member",
                    ),
                ),
                (
                    "key_frame",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.keyframe",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.review",
                    ),
                ),
                (
                    "recording",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.recording",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="review_items",
                        to="annotator.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="review",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="annotator.reviewitem"
            ),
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
                ("key", models.UUIDField()),
                ("number", models.PositiveIntegerField(null=True)),
                ("answer", models.JSONField(encoder=annotator.models.base.PortableJSON)),
                ("submitted", models.BooleanField(default=False)),
                ("active_s", models.FloatField(default=0)),
                ("points_moved", models.PositiveSmallIntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="annotator.assignment",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="review",
            name="answers",
            field=models.ManyToManyField(related_name="+", to="annotator.revision"),
        ),
        migrations.AddField(
            model_name="review",
            name="confirms",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotator.revision",
            ),
        ),
        migrations.CreateModel(
            name="Remark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("point", models.PositiveSmallIntegerField(null=True)),
                ("frame_index", models.PositiveIntegerField(null=True)),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remarks",
                        to="annotator.review",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="remarks",
                        to="annotator.revision",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="latest",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotator.revision",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotator.revision",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="unaided",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotator.revision",
            ),
        ),
        migrations.CreateModel(
            name="TwoFactorRule",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="two_factor_rule",
                        serialize=False,
                        to="annotator.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="predictionset",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="prediction_sets",
                to="annotator.study",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="participants", to="annotator.study"
            ),
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("token_sha256", models.CharField(max_length=64, unique=True)),
                ("invitee", models.CharField(blank=True, max_length=120)),
                ("roles", models.JSONField(default=list)),
                ("resets_password", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="annotator.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Learning",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("adopts", models.BooleanField(default=True)),
                ("engine", models.CharField(blank=True, max_length=40)),
                ("weights_sha256", models.CharField(blank=True, max_length=64)),
                ("submitted_faces", models.PositiveIntegerField(default=0)),
                ("figures", models.JSONField(null=True)),
                ("tried_at", models.DateTimeField(null=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotator.study"
            ),
        ),
        migrations.CreateModel(
            name="DisputeRules",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("nrmse_pct", models.FloatField(default=2.0)),
                ("unmatched_intervals", models.PositiveSmallIntegerField(default=1)),
                ("score_gap", models.PositiveSmallIntegerField(default=2)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("kind", models.CharField(max_length=40)),
                ("subject_id", models.UUIDField()),
                ("name", models.CharField(max_length=255)),
                ("rows", models.JSONField(default=list)),
                ("expires_at", models.DateTimeField()),
                ("sha256", models.CharField(blank=True, max_length=64)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deletions",
                        to="annotator.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deletions",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddField(
            model_name="covariate",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="covariates", to="annotator.study"
            ),
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("saw_withdrawn", models.BooleanField(default=False)),
                ("number", models.PositiveIntegerField()),
                ("engine", models.CharField(max_length=40)),
                ("weights_sha256", models.CharField(max_length=64)),
                ("revisions", models.JSONField()),
                ("corrects", models.BooleanField()),
                ("regressions", models.BinaryField()),
                ("prior", models.JSONField(null=True)),
                ("figures", models.JSONField()),
                ("in_use", models.BooleanField(default=False)),
                ("participants", models.ManyToManyField(related_name="+", to="annotator.participant")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="BrowMethod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(default="fitted", max_length=40)),
                ("weights", models.JSONField(null=True)),
                ("fitted_on", models.JSONField(default=list)),
                ("saw_withdrawn", models.BooleanField(default=False)),
                ("proposal", models.JSONField(null=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BiasReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("engines", models.JSONField(default=list)),
                ("version", models.PositiveIntegerField(default=1)),
                ("figures", models.JSONField(default=dict)),
                ("figures_version", models.PositiveIntegerField(default=0)),
                ("computed_at", models.DateTimeField(null=True)),
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bias_report",
                        to="annotator.release",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bias_reports",
                        to="annotator.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="annotator.study",
            ),
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("code", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=120)),
                ("is_speech", models.BooleanField(default=False)),
                ("repetitions", models.PositiveSmallIntegerField(default=5)),
                ("position", models.PositiveSmallIntegerField(default=0)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.AddField(
            model_name="recording",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="recordings",
                to="annotator.task",
            ),
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("even_key_frames", models.PositiveSmallIntegerField(default=3)),
                ("double_pct", models.PositiveSmallIntegerField(default=15)),
                (
                    "second_start",
                    models.CharField(
                        choices=[
                            ("pre_label", "Pre-label"),
                            ("mean_shape", "Mean Shape"),
                            ("suggestions", "Suggestions"),
                            ("blank", "Blank"),
                            ("imported", "Imported"),
                        ],
                        default="mean_shape",
                        max_length=20,
                    ),
                ),
                ("landmark_repeat_pct", models.PositiveSmallIntegerField(default=0)),
                ("calibration_faces", models.PositiveSmallIntegerField(default=0)),
                ("raters_per_recording", models.PositiveSmallIntegerField(blank=True, null=True)),
                ("rating_repeat_pct", models.PositiveSmallIntegerField(default=10)),
                ("calibration_recordings", models.PositiveSmallIntegerField(default=0)),
                ("brow_double_pct", models.PositiveSmallIntegerField(default=15)),
                (
                    "brow_second_start",
                    models.CharField(
                        choices=[
                            ("pre_label", "Pre-label"),
                            ("mean_shape", "Mean Shape"),
                            ("suggestions", "Suggestions"),
                            ("blank", "Blank"),
                            ("imported", "Imported"),
                        ],
                        default="blank",
                        max_length=20,
                    ),
                ),
                ("annotators", models.ManyToManyField(blank=True, related_name="+", to="annotator.member")),
                (
                    "brow_annotators",
                    models.ManyToManyField(blank=True, related_name="+", to="annotator.member"),
                ),
                ("clinicians", models.ManyToManyField(blank=True, related_name="+", to="annotator.member")),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="plan", to="annotator.study"
                    ),
                ),
                (
                    "tasks_without_brows",
                    models.ManyToManyField(blank=True, related_name="+", to="annotator.task"),
                ),
                ("unrated_tasks", models.ManyToManyField(blank=True, related_name="+", to="annotator.task")),
            ],
        ),
        migrations.CreateModel(
            name="TrackerImport",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("file_name", models.CharField(max_length=255)),
                ("notes", models.JSONField(default=list)),
                (
                    "recording",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracker_import",
                        to="annotator.recording",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tuning",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("saw_withdrawn", models.BooleanField(default=False)),
                ("number", models.PositiveIntegerField()),
                ("base", models.CharField(max_length=40)),
                ("base_sha256", models.CharField(blank=True, max_length=64)),
                (
                    "protocol",
                    models.CharField(
                        choices=[
                            ("hold_out", "Hold out a fifth of the participants"),
                            ("loso", "Leave one participant out, within each group (LOSO)"),
                            ("ltgo", "Train on one group, test on the others (LTGO)"),
                        ],
                        max_length=20,
                    ),
                ),
                ("epochs", models.PositiveSmallIntegerField()),
                ("revisions", models.JSONField(default=list)),
                ("faces", models.PositiveIntegerField(default=0)),
                ("models_to_train", models.PositiveIntegerField(default=1)),
                ("estimate_s", models.FloatField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("losses", models.JSONField(default=list)),
                ("held_out", models.JSONField(null=True)),
                ("is_ready", models.BooleanField(default=False)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tuning",
                        to="annotator.job",
                    ),
                ),
                ("participants", models.ManyToManyField(related_name="+", to="annotator.participant")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=500)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("modified", models.CharField(max_length=40)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="annotator.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("member_id", models.UUIDField(null=True)),
                ("participant_id", models.UUIDField()),
                ("recordings", models.JSONField(default=list)),
                ("fingerprints", models.JSONField(default=list)),
                ("erased", models.JSONField(default=dict)),
                ("downloads", models.JSONField(default=list)),
                ("marked_models", models.JSONField(default=list)),
                ("admits_files", models.BooleanField(default=False)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("releases", models.ManyToManyField(related_name="withdrawals", to="annotator.release")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="withdrawals",
                        to="annotator.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("username"), name="one_user_per_name"
            ),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["study_id", "at"], name="annotator_a_study_i_cf4c39_idx"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["study_id", "kind", "at"], name="annotator_a_study_i_3d8356_idx"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["study_id", "user", "at"], name="annotator_a_study_i_63d0f6_idx"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                fields=["study_id", "user", "kind", "at"], name="annotator_a_study_i_483b14_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                fields=["study_id", "action", "subject"], name="annotator_a_study_i_1eb1d5_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="covariatevalue",
            constraint=models.UniqueConstraint(
                fields=("covariate", "participant", "visit"), name="one_value_per_visit"
            ),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(
                fields=("prediction_set", "key_frame"), name="one_prediction_per_frame"
            ),
        ),
        migrations.AddConstraint(
            model_name="prelabel",
            constraint=models.UniqueConstraint(
                fields=("key_frame", "engine", "weights_sha256", "correction"),
                name="one_pre_label_per_weights",
            ),
        ),
        migrations.AddIndex(
            model_name="keyframe",
            index=models.Index(
                condition=models.Q(("proposed", True)), fields=["recording"], name="proposed_key_frames"
            ),
        ),
        migrations.AddIndex(
            model_name="keyframe",
            index=models.Index(
                condition=models.Q(("engine_ran", False)), fields=["recording"], name="unlabelled_key_frames"
            ),
        ),
        migrations.AddIndex(
            model_name="keyframe",
            index=models.Index(
                fields=["recording", "proposed", "frame_index"], name="annotator_k_recordi_bdbca5_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="keyframe",
            constraint=models.UniqueConstraint(
                fields=("recording", "frame_index"), name="one_key_frame_per_frame"
            ),
        ),
        migrations.AddConstraint(
            model_name="releasedrecording",
            constraint=models.UniqueConstraint(fields=("release", "recording"), name="released_once"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("points_moved", 0)), fields=["id"], name="untouched_faces"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("assignment", "key"), name="one_revision_per_key"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                fields=("assignment", "number"), name="one_revision_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "held")), fields=("item",), name="one_reviewer_at_a_time"
            ),
        ),
        migrations.AddIndex(
            model_name="reviewitem",
            index=models.Index(
                fields=[
                    "study",
                    "kind",
                    "-rank",
                    "id",
                    "settled",
                    "requested",
                    "disagreement",
                    "basis",
                    "recording",
                    "key_frame",
                    "handed_to",
                ],
                name="annotator_r_study_i_02af91_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="reviewitem",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key_frame", None)),
                fields=("recording", "kind"),
                name="one_review_item_per_kind",
            ),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(
                models.F("study"), django.db.models.functions.text.Lower("name"), name="one_release_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="predictionset",
            constraint=models.UniqueConstraint(
                models.F("study"),
                django.db.models.functions.text.Lower("name"),
                condition=models.Q(("origin", "imported")),
                name="one_import_per_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                models.F("study"),
                django.db.models.functions.text.Lower("code"),
                name="one_participant_per_code",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_membership_per_study"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_member_per_number"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_admin", False), ("unblinded", True), _connector="OR"),
                name="admins_are_unblinded",
            ),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("study__isnull", False), ("user__isnull", True)),
                    models.Q(("study__isnull", True), ("user__isnull", False)),
                    _connector="OR",
                ),
                name="link_signs_in_or_invites",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "study"], name="annotator_j_state_d7442b_idx"),
        ),
        migrations.AddConstraint(
            model_name="covariate",
            constraint=models.UniqueConstraint(
                models.F("study"),
                django.db.models.functions.text.Lower("name"),
                name="one_covariate_per_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_correction_per_number"),
        ),
        migrations.AddConstraint(
            model_name="correction",
            constraint=models.UniqueConstraint(
                condition=models.Q(("in_use", True)), fields=("study", "engine"), name="one_correction_in_use"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["member", "kind", "position"], name="annotator_a_member__004751_idx"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["recording", "kind", "key_frame"], name="annotator_a_recordi_681012_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["study", "kind", "round", "state"], name="annotator_a_study_i_202154_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["study", "member", "kind", "state", "round", "submission"],
                name="annotator_a_study_i_f93d13_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("key_frame__isnull", False), ("kind", "landmarks")),
                    models.Q(models.Q(("kind", "landmarks"), _negated=True), ("key_frame__isnull", True)),
                    _connector="OR",
                ),
                name="only_landmarks_have_a_key_frame",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("repeat_of__isnull", False), ("round", "repeat")),
                    models.Q(models.Q(("round", "repeat"), _negated=True), ("repeat_of__isnull", True)),
                    _connector="OR",
                ),
                name="only_repeats_have_an_original",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "landmarks"),
                    ("round__in", ["first", "second"]),
                    models.Q(("state", "handed_on"), _negated=True),
                ),
                fields=("key_frame", "round"),
                name="landmarks_one_person_a_round",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "landmarks"),
                    ("round__in", ["first", "second"]),
                    models.Q(("state", "handed_on"), _negated=True),
                ),
                fields=("key_frame", "member"),
                name="landmarks_one_round_a_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "intervals"),
                    ("round__in", ["first", "second"]),
                    models.Q(("state", "handed_on"), _negated=True),
                ),
                fields=("recording", "round"),
                name="intervals_one_person_a_round",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "intervals"),
                    ("round__in", ["first", "second"]),
                    models.Q(("state", "handed_on"), _negated=True),
                ),
                fields=("recording", "member"),
                name="intervals_one_round_a_person",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("kind", "rating"),
                    models.Q(("state", "handed_on"), _negated=True),
                    models.Q(("round", "adjudication"), _negated=True),
                ),
                fields=("recording", "member", "round"),
                name="one_rating_per_rater_and_round",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_task_per_code"),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(fields=("study", "sha256"), name="one_recording_per_file"),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_recording_per_number"),
        ),
        migrations.AddConstraint(
            model_name="recording",
            constraint=models.CheckConstraint(
                condition=models.Q(("frame_count__gte", 1)), name="recording_has_a_frame"
            ),
        ),
        migrations.AddConstraint(
            model_name="plan",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("brow_double_pct__lte", 100),
                    ("double_pct__lte", 100),
                    ("landmark_repeat_pct__lte", 100),
                    ("rating_repeat_pct__lte", 100),
                ),
                name="shares_are_percentages",
            ),
        ),
        migrations.AddConstraint(
            model_name="tuning",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_tuning_per_number"),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(
                fields=("owner", "name", "size_bytes", "modified"), name="one_upload_per_file"
            ),
        ),
    ]
