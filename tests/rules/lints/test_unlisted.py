import pytest

from smllm_core import check_file, check_project

MACHINE = "id: {}\ninitial: Z\nmeta: {{ smllm: 1 }}\nstates: {{ Z: {{ type: final }} }}\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    home = tmp_path / ".smllm"
    (home / "drafts").mkdir(parents=True)
    (home / "config.toml").write_text('[machines]\nfiles = ["./drafts/../old.smllm.yaml"]\n')
    (home / "old.smllm.yaml").write_text(MACHINE.format("old"))
    (home / "drafts/new.smllm.yaml").write_text(MACHINE.format("new"))
    return home


def rules(report):
    return [(found.file.name, found.rule) for found in report.findings]


@pytest.mark.parametrize("checked", ["drafts/new.smllm.yaml", "config.toml", ".", ".."])
def test_however_it_is_checked(home, checked):
    [found] = check_file(home / checked).findings
    assert (found.file.name, found.rule, found.line) == ("new.smllm.yaml", "LINT-12", 1)
    assert '"drafts/new.smllm.yaml"' in found.message
    assert found.related[0].location.file == home / "config.toml"


def test_its_errors_do_not_fail_the_project(home):
    (home / "drafts/new.smllm.yaml").write_text(MACHINE.format("not a name"))
    assert rules(check_project(home.parent)) == [("new.smllm.yaml", "LINT-12")]


def test_a_link_to_a_listed_machine_is_listed(home):
    (home / "link.smllm.yaml").symlink_to("old.smllm.yaml")
    assert rules(check_file(home / "link.smllm.yaml")) == []


@pytest.mark.parametrize("config", [None, "[machines", '[machines]\nfiles = ["drafts/nwe.smllm.yaml"]'])
def test_quiet_when_the_config_is_at_fault(home, config):
    (home / "config.toml").unlink() if config is None else (home / "config.toml").write_text(config)
    assert rules(check_file(home / "drafts/new.smllm.yaml")) == []


def test_quiet_outside_the_folder(home):
    (home.parent / "loose.smllm.yaml").write_text(MACHINE.format("loose"))
    assert rules(check_file(home.parent / "loose.smllm.yaml")) == []
