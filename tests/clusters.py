"""A Ray cluster and an S3 server on loopback, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress

import psutil
from pyarrow import fs
from servers import free_port, wait_until

# The switch that keeps Ray on loopback also forbids a second node, so the launcher alone is told otherwise.
RAY = """
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.get_node_ip_address = lambda address=None: "127.0.0.1"
from tiltproof.batch.cluster import without_api_server
with without_api_server():
    main()
"""
ON_LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def listeners(pid):
    """The addresses on which a process and its descendants listen."""
    found = set()
    with suppress(psutil.NoSuchProcess):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            found |= {
                c.laddr.ip.removeprefix("::ffff:") for c in process.net_connections() if c.status == "LISTEN"
            }
    return found


def kill_family(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


@contextmanager
def running(command, environment):
    process = subprocess.Popen(
        [*map(str, command)], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        kill_family(process)
        process.wait()


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def ray_cluster(environment):
    """Two nodes of one core each. Yields the address, and the second node's process."""
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        head = [
            f"--port={port}",
            "--head",
            "--include-dashboard=false",
            "--disable-usage-stats",
            f"--temp-dir={folder}",
        ]
        with (
            _ray_node(head, environment) as first,
            _ray_node([f"--address=127.0.0.1:{port}"], environment) as second,
        ):
            assert listeners(first.pid) | listeners(second.pid) <= {"127.0.0.1", "::1"}
            yield f"127.0.0.1:{port}", second


@contextmanager
def _ray_node(options, environment):
    start = [sys.executable, "-c", RAY, "start", "--block", "--node-ip-address=127.0.0.1"]
    size = ["--num-cpus=1", "--num-gpus=0", "--object-store-memory=100000000"]
    with running([*start, *size, *options], environment | ON_LOOPBACK) as node:
        wait_until(lambda: any(child.name() == "raylet" for child in psutil.Process(node.pid).children()))
        yield node


@contextmanager
def s3_server(folder):
    """SeaweedFS, with the bucket `clips`. Yields a client, and the environment that reaches it."""
    (folder / "s3").mkdir()
    ports = {
        f"-{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    endpoint = f"http://127.0.0.1:{ports['-s3.port']}"
    environment = os.environ | {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    command = [
        "weed",
        "server",
        "-s3",
        "-ip=127.0.0.1",
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
        f"-dir={folder / 's3'}",
    ]
    command += [
        "-master.raftHashicorp",
        "-master.volumeSizeLimitMB=1000",
        "-volume.max=20",
        *(f"{name}={port}" for name, port in ports.items()),
    ]
    with running(command, environment):
        wait_until(lambda: is_open(ports["-s3.port"]))
        store = fs.S3FileSystem(
            access_key="test",
            secret_key="test-secret",
            region="us-east-1",
            endpoint_override=endpoint,
            allow_bucket_creation=True,
        )
        store.create_dir("clips")
        yield store, environment
