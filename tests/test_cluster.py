"""A scheduler and a worker of the test's own, on loopback."""

import pytest

import bayesdesk as bd
from bayesdesk.cli.main import main
from tests.reference import binary

distributed = pytest.importorskip("distributed")
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


def test_a_worker_without_bayesdesk_is_named_as_the_cause(tmp_path, capsys):
    data = bd.simulate(binary(A=0.3, B=("A", [0.2, 0.8])), 100)
    bd.write_data(data, tmp_path / "d.csv")
    words = ["learn", str(tmp_path / "d.csv"), "-o", str(tmp_path / "out.bif"), "--bootstrap", "4", "--cluster"]
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        client.run(exec, "import sys; sys.modules['bayesdesk'] = None")
        assert main([*words, cluster.scheduler_address]) == 1
        assert "same version of BayesDesk" in capsys.readouterr().err
        with pytest.raises(bd.BayesDeskError, match="same version of BayesDesk"):
            bd.arc_confidence(data, 4, executor=client.get_executor(pure=False))
