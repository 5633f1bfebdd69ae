"""Finds a protocol by the name that a study file gives."""

import pkgutil

from realtask.analysis.errors import InputError
from realtask.harness.study.base import Study

PROTOCOLS = {
    "advice": "realtask.harness.protocols.advice.study:AdviceStudy",
    "crowd": "realtask.harness.protocols.crowd.study:CrowdStudy",
    "proxy_target": "realtask.harness.protocols.proxy_target.study:ProxyTargetStudy",
}


def study_class(protocol: str) -> type[Study]:
    if protocol not in PROTOCOLS:
        raise InputError(f"protocol: '{protocol}' is unknown; use {', '.join(PROTOCOLS)}.")
    found: type[Study] = pkgutil.resolve_name(PROTOCOLS[protocol])
    return found
