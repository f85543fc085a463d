from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from annotator.api import assignments, recordings, studies
from annotator.api.face_model import FaceModelView
from annotator.api.motion import MotionView
from annotator.api.review import QueueView, SampleView
from annotator.api.session import SessionView
from annotator.api.timeline import CurvesView, EyesView, WaveformView
from annotator.api.uploads import ImportFilesView, UploadListView, UploadView

STUDY = "studies/<uuid:study_id>/"
ASSIGNMENT = "assignments/<uuid:assignment_id>/"
RECORDING = "recordings/<uuid:recording_id>/"

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("session/", SessionView.as_view(), name="api-session"),
    path("face-model/", FaceModelView.as_view(), name="api-face-model"),
    path("studies/", studies.StudyListView.as_view(), name="api-studies"),
    path("jobs/<uuid:job_id>/", studies.JobView.as_view(), name="api-job"),
    path(STUDY + "assignments/", assignments.AssignmentListView.as_view(), name="api-assignments"),
    path(STUDY + "reviews/", QueueView.as_view(), name="api-reviews"),
    path(STUDY + "reviews/sample/", SampleView.as_view(), name="api-review-sample"),
    path(ASSIGNMENT, assignments.AssignmentView.as_view(), name="api-assignment"),
    path(ASSIGNMENT + "revisions/", assignments.RevisionsView.as_view(), name="api-revisions"),
    path(ASSIGNMENT + "image", assignments.ImageView.as_view(), name="api-assignment-image"),
    path(ASSIGNMENT + "depth", assignments.DepthView.as_view(), name="api-assignment-depth"),
    path(ASSIGNMENT + "video", assignments.VideoView.as_view(), name="api-assignment-video"),
    path(ASSIGNMENT + "curves", CurvesView.as_view(), name="api-assignment-curves"),
    path(ASSIGNMENT + "waveform", WaveformView.as_view(), name="api-assignment-waveform"),
    path(ASSIGNMENT + "eyes", EyesView.as_view(), name="api-assignment-eyes"),
    path(STUDY + "uploads/", UploadListView.as_view(), name="api-uploads"),
    path("uploads/<uuid:upload_id>/", UploadView.as_view(), name="api-upload"),
    path(STUDY + "import/files/", ImportFilesView.as_view(), name="api-import-files"),
    path(STUDY + "recordings/", recordings.RecordingListView.as_view(), name="api-recordings"),
    path(RECORDING, recordings.RecordingView.as_view(), name="api-recording"),
    path(RECORDING + "motion/", MotionView.as_view(), name="api-motion"),
    path(RECORDING + "video", recordings.VideoView.as_view(), name="api-recording-video"),
    path(RECORDING + "thumbnail", recordings.ThumbnailView.as_view(), name="api-recording-thumbnail"),
    path(RECORDING + "frames/<int:frame_index>", recordings.FrameView.as_view(), name="api-recording-frame"),
    path(RECORDING + "key-frames/", recordings.KeyFrameListView.as_view(), name="api-key-frames"),
    path(RECORDING + "key-frames/<int:frame_index>", recordings.KeyFrameView.as_view(), name="api-key-frame"),
]
