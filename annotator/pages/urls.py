from django.urls import include, path

from annotator.pages import (
    accounts,
    exports,
    jobs,
    participants,
    people,
    plan,
    recordings,
    settings,
    studies,
    work,
)

STUDY = "studies/<uuid:study_id>/"
RECORDING = "recordings/<uuid:recording_id>/"

urlpatterns = [
    path("", studies.home, name="home"),
    path("sign-in/", accounts.SignInView.as_view(), name="sign-in"),
    path("sign-out/", accounts.SignOutView.as_view(), name="sign-out"),
    path("link/<str:token>/", accounts.use_link, name="use-link"),
    path("join/<str:token>/", accounts.join, name="join"),
    path("account/", accounts.account, name="account"),
    path("studies/new/", studies.new_study, name="new-study"),
    path(STUDY, studies.overview, name="overview"),
    path(STUDY + "status/", studies.status, name="status"),
    path(STUDY + "pre-label/", studies.pre_label, name="pre-label"),
    path(STUDY + "work/", work.work_list, name="work-list"),
    path("work/<uuid:assignment_id>/", work.tool, name="work"),
    path(STUDY + "recordings/", recordings.recording_list, name="recordings"),
    path(STUDY + "recordings/news/", recordings.news, name="recording-news"),
    path(STUDY + "recordings/different-people/", recordings.different_people, name="different-people"),
    path(RECORDING, recordings.key_frames, name="recording"),
    path(RECORDING + "file/", recordings.file, name="file-recording"),
    path(RECORDING + "delete/", recordings.delete, name="delete-recording"),
    path("jobs/<uuid:job_id>/retry/", jobs.retry, name="retry-job"),
    path("jobs/<uuid:job_id>/dismiss/", jobs.dismiss, name="dismiss-job"),
    path(STUDY + "participants/", participants.participant_list, name="participants"),
    path("participants/<uuid:participant_id>/", participants.change, name="change-participant"),
    path(STUDY + "people/", people.people, name="people"),
    path("members/<uuid:member_id>/roles/", people.roles, name="member-roles"),
    path("invitations/<uuid:invitation_id>/revoke/", people.revoke, name="revoke-invitation"),
    path(STUDY + "plan/", plan.plan, name="plan"),
    path(STUDY + "plan/preview/", plan.preview, name="plan-preview"),
    path(STUDY + "export/", exports.export, name="export"),
    path("exports/<uuid:export_id>/", exports.download, name="download-export"),
    path(STUDY + "settings/", settings.study_settings, name="settings"),
    path(STUDY + "delete/", settings.delete, name="delete-study"),
    path("", include("annotator.pages.agreement")),
]
