from tests.support.studies import client_for, make_user


def test_every_point_is_described_with_the_participants_side(db):
    model = client_for(make_user()).get("/api/face-model/").json()

    assert len({(point["name"], point["side"]) for point in model["descriptions"]}) == 68
    for point, (x, _) in zip(model["descriptions"], model["mean_shape"], strict=True):
        assert point["side"] == ("right" if x < 0.49 else "left" if x > 0.51 else "midline")
    assert {point for arc in model["arcs"] for point in arc} == set(range(68))


def test_a_browser_that_has_the_model_is_not_sent_it_again(db):
    client = client_for(make_user())
    first = client.get("/api/face-model/")

    assert "no-store" not in first["Cache-Control"]
    assert client.get("/api/face-model/", headers={"If-None-Match": first["ETag"]}).status_code == 304
