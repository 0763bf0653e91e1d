import json
import shlex

import numpy as np
import soundfile

import earmark

MARSH = "marsh/20260501_000000.wav"


def in_force(project):
    account = project.account()
    said = (pair for recording in account.recordings.values() for pair in recording.by_stretch.items())
    return {stretch[1:]: account.named(verdicts) for stretch, verdicts in said}


def test_a_complete_table_of_two_sites_finds_the_events_at_the_third(project, survey, table, run):
    known = [",".join(map(str, event)) for event in survey.events if not event[0].startswith("yard")]
    assert run("import", table(*known), "--complete").status == 0
    found = sorted((event.file, event.label) for event in project.detect())
    assert found == sorted((file, label) for file, *_, label in survey.events)


def test_unmarked_time_is_unknown_unless_the_table_is_complete(project, table):
    labels = table(f"{MARSH},3.5,4.5,owl", f"{MARSH},10,10,frog")
    project.import_tables(labels)
    marked = {(3.5, 4.5): {"owl": "yes"}, (10, 10.001): {"frog": "yes"}}
    assert in_force(project) == marked
    project.import_tables(labels, complete=True)
    owl, frog = {"owl": "no"}, {"frog": "no"}
    assert in_force(project) == marked | {(0, 2): owl, (6, 30): owl, (0, 10): frog, (12, 30): frog}


def test_a_recording_that_lost_a_row_is_not_taken_as_complete(project, table):
    project.import_tables(table(f"{MARSH},2,4,owl", f"{MARSH},ten,12,owl"), complete=True)
    assert in_force(project) == {(2, 4): {"owl": "yes"}}


def test_a_track_that_lost_a_row_is_not_taken_as_complete(project, table, tmp_path):
    (tmp_path / "marsh").mkdir()
    header = "Selection\tBegin Time (s)\tEnd Time (s)\tTags"
    track = table(
        "1\t2\t4\towl", "2\t?\t9\towl", header=header, name="marsh/20260501_000000.Table.1.selections.txt"
    )
    project.import_tables(track, complete=True)
    assert in_force(project) == {(2, 4): {"owl": "yes"}}


def test_a_bare_file_name_means_no_events_only_in_dcase(project, table):
    rows = [f"{MARSH},2,4,owl", "yard/20260501_000000.wav,,,"]
    project.import_tables(table(*rows))
    assert (0, 30) not in in_force(project)
    project.import_tables(table(*rows, header="filename,onset,offset,event_label", name="dcase.csv"))
    assert in_force(project)[0, 30] == {"owl": "no"}


def test_each_row_that_cannot_be_placed_is_listed_with_its_reason(project, table, run):
    rows = ["gone.wav,1,2,owl", "20260501_000000.wav,1,2,owl", f"{MARSH},31,32,owl", f"{MARSH},1,2,"]
    outcome = run("import", table(*rows, f"{MARSH},29,32,owl"))
    reasons = ["no indexed recording", "fits", "lasts 30 s", "no label"]
    for line, (text, reason) in enumerate(zip(outcome.out.splitlines(), reasons, strict=False), 2):
        assert f"line {line}: " in text
        assert reason in text
    assert (outcome.status, in_force(project)) == (0, {(29, 30): {"owl": "yes"}})


def test_unlabelled_rows_can_be_given_a_class(project, table, run):
    run("import", table(f"{MARSH},1,2,"), "--label", "owl")
    assert in_force(project) == {(1, 2): {"owl": "yes"}}


def test_a_refused_import_changes_nothing(project, table, run):
    good = table(f"{MARSH},1,2,owl")
    assert run("import", good, table("1,2", header="a,b", name="bad.csv")).status == 1
    assert run("import", table("gone.wav,1,2,owl", name="lost.csv")).status == 1
    project.set_classes([f"class {number}" for number in range(1999)])
    assert run("import", good, table(f"{MARSH},3,4,one too many", name="more.csv")).status != 0
    assert (len(project.classes), project.store.answers.count(), project.store.answers.batches()) == (
        1999,
        0,
        [],
    )


def test_importing_again_adds_only_what_is_new(project, table):
    labels = table(f"{MARSH},2,4,owl", f"{MARSH},2,4,Owl")
    project.import_tables(labels)
    project.rename_class("owl", "tawny owl")
    project.import_tables(labels)
    assert (project.classes, project.store.answers.count()) == (["tawny owl"], 1)


def test_importing_a_longer_table_does_not_overrule_a_correction(project, table):
    project.import_tables(table(f"{MARSH},2,4,owl"))
    project.answer(project.clip(MARSH, 2, 4), [], purpose="review")
    project.import_tables(table(f"{MARSH},2,4,owl", f"{MARSH},6,8,owl"))
    assert in_force(project) == {(2, 4): {"owl": "no"}, (6, 8): {"owl": "yes"}}


def test_an_edited_table_says_that_the_labels_it_dropped_still_stand(project, table):
    project.import_tables(table(f"{MARSH},2,4,owl"))
    assert project.import_tables(table(f"{MARSH},2,4,owl"), complete=True).notes == []
    (note,) = project.import_tables(table(f"{MARSH},6,8,owl"), complete=True).notes
    assert "earlier version" in note


def test_undo_withdraws_the_latest_import_or_a_named_one_with_the_classes_it_brought(project, table, run):
    project.set_classes(["mine"])
    project.answer(project.clip(MARSH, 0, 2), ["mine"])
    first, second, third = (table(f"{MARSH},{n},9,class {n}", name=f"{n}.csv") for n in (3, 4, 5))
    run("import", first)
    run("import", second, third)
    assert run("import", "--undo").status == 0
    assert project.classes == ["mine", "class 3"]
    run("import", second)
    run("import", "--undo", first)
    assert in_force(project) == {(0, 2): {"mine": "yes"}, (4, 9): {"class 4": "yes"}}
    assert "no import of" in run("import", "--undo", first).err


def test_a_models_guesses_become_suggestions_and_never_answers(project, table, run):
    header = "Start (s),End (s),Scientific name,Common name,Confidence,File"
    for _ in range(2):
        run("import", table(f"3,6,T. t,Wren,0.8,{MARSH}", header=header), "--complete")
    assert [each[1:5] for each in project.store.answers.suggestions()] == [(3, 6, "Wren", 0.8)]
    assert project.store.answers.count() == 0
    run("import", "--undo")
    assert project.store.answers.suggestions() == []


def test_class_folders_teach_exclusive_classes(survey, run, tmp_path):
    for file, start_s, _, label in survey.events:
        clip = tmp_path / "clips" / label / file.replace("/", "-")
        clip.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(clip, *soundfile.read(survey.folder / file, 16_000, int(start_s * 16_000)))
    with earmark.Project.create("earmark-project", embedder="spectral", window_s="file") as project:
        project.index(["clips"], workers=1)
        project.set_classes([], exclusive=True)
        assert json.loads(run("import", "clips", "--json").out)["labels"] == {"knock": 12, "whistle": 12}
        rows = np.arange(24)
        guesses = project.classifier().predict_proba(project.pool.take(rows)).argmax(axis=1)
        assert [project.classes[at] for at in guesses] == [
            c.path.parent.name for c in project.pool.clips(rows)
        ]


def test_exclusive_classes_refuse_two_labels_on_one_stretch(project, table):
    project.set_classes(["owl"], exclusive=True)
    summary = project.import_tables(table(f"{MARSH},0,2,owl", f"{MARSH},0,2,frog", f"{MARSH},2,4,owl"))
    assert [problem.where for problem in summary.problems] == ["line 2", "line 3"]
    assert in_force(project) == {(2, 4): {"owl": "yes"}}


def test_an_open_project_learns_of_an_import_while_it_is_indexing(project, table, run):
    with earmark.Project.open(project.folder) as page, page.store.indexing_lock():
        page.set_classes(["owl"])
        clip = page.next_clip()
        assert run("import", table(f"{clip.file},{clip.start_s},{clip.end_s},owl")).status == 0
        assert len(page.answers(label="owl")) == 1
        assert page.next_clip() != clip


def test_a_label_stands_while_any_table_that_gave_it_does(project, table):
    first = table(f"{MARSH},2,4,owl", name="first.csv")
    project.import_tables([first, table(f"{MARSH},2,4,owl", f"{MARSH},6,8,owl", name="second.csv")])
    project.undo_import([first])
    assert in_force(project) == {(2, 4): {"owl": "yes"}, (6, 8): {"owl": "yes"}}


def test_the_summary_says_how_the_table_was_read(project, table, run):
    project.set_classes(["fox"])
    table(f"{MARSH},2,4,owl,dry", f"{MARSH},6,8,fox,wet", header="path,onset,offset,species,weather")
    assert run("import", "labels.csv").out.splitlines() == [
        "labels.csv (csv, ascii): 2 rows placed, 2 new answers.",
        "  Columns: file=path, start=onset, end=offset, label=species.",
        "  Passed over: weather.",
        "Classes: owl 1, fox 1 (1 new).",
        "New classes: owl.",
    ]


def test_a_refusal_shows_the_exact_command_that_reads_the_table(project, table, run):
    table(f"{MARSH},2.5,4", header="file,t one,t two", name="my calls.csv")
    refused = run("import", "my calls.csv", "--label", "tawny owl", "--complete", "-p", project.folder)
    program, *words = shlex.split(refused.err.splitlines()[1])
    assert (refused.status, program, run(*words).status) == (1, "earmark", 0)
    assert (in_force(project)[2.5, 4], in_force(project)[0, 2]) == ({"tawny owl": "yes"}, {"tawny owl": "no"})


def test_the_user_can_take_guesses_as_answers_and_make_classes_exclusive(project, table, run):
    run(
        "import",
        table(f"{MARSH},2,4,owl,0.4", header="file,start,end,label,score"),
        "--as",
        "answers",
        "--exclusive",
    )
    assert (in_force(project), project.exclusive) == ({(2, 4): {"owl": "yes"}}, True)


def test_one_label_for_each_recording_prompts_a_note_about_exclusive_classes(project, survey, table):
    rows = {f"{file},{file.split('/')[0]}" for file, *_ in survey.events}
    assert any(
        "--exclusive" in note for note in project.import_tables(table(*rows, header="file,label")).notes
    )
