"""Every page's route. Names with an underscore are those that allauth uses."""

from django.urls import path

from annotator.pages import (
    account,
    agreement,
    audit,
    bias,
    brow_imports,
    brows,
    covariates,
    deletions,
    demo,
    engines,
    exports,
    imports,
    jobs,
    kinematics,
    participants,
    people,
    plan,
    provider,
    recordings,
    releases,
    resets,
    review,
    settings,
    sign_in,
    studies,
    system,
    tuning,
    two_factor,
    withdrawals,
    work,
)

STUDY = "studies/<uuid:study_id>/"
RECORDING = "recordings/<uuid:recording_id>/"
PARTICIPANT = "participants/<uuid:participant_id>/"
MEMBER = "members/<uuid:member_id>/"
RELEASE = "releases/<uuid:release_id>/"
FILE = "<slug:name>.<slug:extension>"

signing_in = [
    path("sign-in/", sign_in.SignInView.as_view(), name="sign-in"),
    path("sign-in/", sign_in.SignInView.as_view(), name="account_login"),
    path("sign-in/code/", two_factor.ask_code, name="mfa_authenticate"),
    path("sign-out/", sign_in.SignOutView.as_view(), name="sign-out"),
    path("link/<str:token>/", sign_in.use_link, name="use-link"),
    path("join/<str:token>/", sign_in.join, name="join"),
    path("reset/<str:token>/", resets.reset_password, name="reset-password"),
    path("oidc/start/", provider.start, name="provider-start"),
    path("oidc/disconnect/", provider.disconnect, name="provider-disconnect"),
    path(
        "oidc/callback/",
        provider.callback,
        name="openid_connect_callback",
        kwargs={"provider_id": provider.PROVIDER_ID},
    ),
    path("account/", account.account, name="account"),
    path("account/two-factor/", two_factor.set_up, name="set-up-two-factor"),
    path("account/two-factor/off/", two_factor.turn_off, name="turn-off-two-factor"),
    path("account/recovery-codes/", two_factor.recovery_codes, name="mfa_view_recovery_codes"),
    path("account/recovery-codes/renew/", two_factor.renew_recovery_codes, name="renew-recovery-codes"),
    path("account/tokens/<uuid:token_id>/revoke/", account.revoke_token, name="revoke-token"),
    path(MEMBER + "try/", demo.try_role, name="try-role"),
    path("leave-role/", demo.leave_role, name="leave-role"),
]

working = [
    path("", studies.home, name="home"),
    path("studies/new/", studies.new_study, name="new-study"),
    path(STUDY, studies.overview, name="overview"),
    path(STUDY + "status/", studies.status, name="status"),
    path(STUDY + "pre-label/", studies.pre_label, name="pre-label"),
    path(STUDY + "work/", work.work_list, name="work-list"),
    path("work/<uuid:assignment_id>/", work.tool, name="work"),
    path("jobs/<uuid:job_id>/retry/", jobs.retry, name="retry-job"),
    path("jobs/<uuid:job_id>/dismiss/", jobs.dismiss, name="dismiss-job"),
    path(STUDY + "jobs/change/", jobs.change_all, name="change-jobs"),
]

collecting = [
    path(STUDY + "recordings/", recordings.recording_list, name="recordings"),
    path(STUDY + "recordings/news/", recordings.news, name="recording-news"),
    path(STUDY + "recordings/different-people/", recordings.different_people, name="different-people"),
    path(STUDY + "recordings/change/", recordings.change_ticked, name="change-recordings"),
    path(STUDY + "recordings/accept/", recordings.accept_waiting, name="accept-key-frames"),
    path(RECORDING, recordings.key_frames, name="recording"),
    path(RECORDING + "file/", recordings.file, name="file-recording"),
    path(RECORDING + "delete/", recordings.delete, name="delete-recording"),
    path(STUDY + "import/", imports.import_files, name="import"),
    path(STUDY + "participants/", participants.participant_list, name="participants"),
    path(STUDY + "participants/change/", participants.change_ticked, name="change-participants"),
    path(PARTICIPANT, kinematics.participant, name="participant"),
    path(PARTICIPANT + "change/", participants.change, name="change-participant"),
    path(STUDY + "covariates/", covariates.covariate_table, name="covariates"),
    path(STUDY + "covariates/sheet/", covariates.sheet, name="covariate-sheet"),
    path(PARTICIPANT + "covariates/", covariates.change, name="change-covariates"),
]

handing_out = [
    path(STUDY + "people/", people.people, name="people"),
    path(STUDY + "people/change/", people.change_ticked, name="change-members"),
    path(STUDY + "two-factor/", people.two_factor_rule, name="require-two-factor"),
    path(MEMBER + "roles/", people.roles, name="member-roles"),
    path(MEMBER + "reset/", people.reset_link, name="reset-member"),
    path(MEMBER + "two-factor/off/", people.lost_phone, name="drop-two-factor"),
    path("invitations/<uuid:invitation_id>/revoke/", people.revoke, name="revoke-invitation"),
    path(STUDY + "engines/", engines.engines, name="engines"),
    path(STUDY + "engines/curve.png", engines.curve, name="learning-curve"),
    path(STUDY + "tuning/", tuning.tuning, name="tuning"),
    path(STUDY + "tuning/<int:number>/", tuning.change, name="change-tuning"),
    path(STUDY + "tuning/<int:number>/weights", tuning.weights, name="tuned-weights"),
    path(STUDY + "eyebrows/", brows.eyebrows, name="eyebrows"),
    path(RECORDING + "eyebrows/", brows.recording_files, name="recording-eyebrows"),
    path(RECORDING + "eyebrows/tracker/", brow_imports.tracker_file, name="import-tracker"),
    path(RECORDING + "eyebrows/intervals/", brow_imports.interval_file, name="import-intervals"),
    path(RECORDING + "eyebrows/" + FILE, brows.download, name="recording-intervals"),
    path(STUDY + "plan/", plan.plan, name="plan"),
    path(STUDY + "plan/preview/", plan.preview, name="plan-preview"),
]

checking = [
    path(STUDY + "agreement/", agreement.agreement, name="agreement"),
    path(STUDY + "agreement/status/", agreement.status, name="agreement-status"),
    path(STUDY + "agreement/report/", agreement.standalone_report, name="agreement-report"),
    path(STUDY + "agreement/files/" + FILE, agreement.download, name="agreement-file"),
    path(STUDY + "agreement/frames/<uuid:key_frame_id>/", agreement.frame, name="agreement-frame"),
    path(STUDY + "agreement/frames/<uuid:key_frame_id>/still", agreement.still, name="agreement-still"),
    path(STUDY + "review/", review.queue, name="review"),
    path(STUDY + "review/status/", review.status, name="review-status"),
    path(STUDY + "review/start/", review.start, name="start-review"),
    path(STUDY + "review/add/", review.add, name="add-to-review"),
    path(STUDY + "review/change/", review.change_ticked, name="change-review-items"),
    path(STUDY + "review/items/<uuid:item_id>/", review.history, name="item-history"),
    path(STUDY + "review/items/<uuid:item_id>/take/", review.take, name="take-item"),
]

publishing = [
    path(STUDY + "movement/", kinematics.movement, name="movement"),
    path(STUDY + "export/", exports.export, name="export"),
    path("exports/<uuid:export_id>/", exports.download, name="download-export"),
    path(STUDY + "releases/new/", releases.freeze, name="freeze-release"),
    path(STUDY + "releases/compare/", releases.compare, name="compare-releases"),
    path(RELEASE, releases.release, name="release"),
    path(STUDY + "bias/", bias.bias, name="bias"),
    path(RELEASE + "bias/score/", bias.score, name="bias-score"),
    path(RELEASE + "bias/status/", bias.status, name="bias-status"),
    path(RELEASE + "bias/predictions/", bias.predictions, name="bias-predictions"),
    path(RELEASE + "bias/report/", bias.standalone_report, name="bias-report"),
    path(RELEASE + "bias/files/" + FILE, bias.download, name="bias-file"),
]

keeping = [
    path(STUDY + "settings/", settings.study_settings, name="settings"),
    path(STUDY + "delete/", settings.delete, name="delete-study"),
    path(STUDY + "log/", audit.log, name="log"),
    path(STUDY + "log.csv", audit.download, name="download-log"),
    path(PARTICIPANT + "withdraw/", withdrawals.withdraw, name="withdraw"),
    path("withdrawals/<uuid:withdrawal_id>/", withdrawals.withdrawal, name="withdrawal"),
    path("deleted/", deletions.deleted, name="deleted"),
    path("deletions/<uuid:deletion_id>/undo/", deletions.undo, name="undo-deletion"),
    path("deletions/<uuid:deletion_id>/final/", deletions.make_final, name="final-deletion"),
    path("server/", system.server_state, name="server"),
]

urlpatterns = [*signing_in, *working, *collecting, *handing_out, *checking, *publishing, *keeping]
