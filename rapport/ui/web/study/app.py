"""`rapport study run`."""

import sys

from rapport.evaluation.studies.design import Study
from rapport.evaluation.studies.store import StudyData
from rapport.heap import settle_heap
from rapport.memory.home import Home
from rapport.ui.web.address import Address
from rapport.ui.web.server import Server
from rapport.ui.web.study.console import add_console
from rapport.ui.web.study.lab import Lab
from rapport.ui.web.study.participant import PREFIX, add_participant_pages
from rapport.ui.web.study.replay import add_replay


def run_study(study: Study, data: StudyData, address: Address, browse: bool) -> None:
    with Home(data.folder).locked():
        server = Server(address, data.folder, public=(PREFIX, "/_nicegui", "/favicon.ico"))
        lab = Lab(study, data)
        for change in lab.changes:
            print(f"Warning: since the first participant, {change}.", file=sys.stderr)
        add_participant_pages(server.app, lab)
        add_console(server.app, lab, server.address.url)
        add_replay(server.app, lab)
        settle_heap()
        print(f"The data is in {data.folder}. The console is at:", file=sys.stderr)
        server.run(lab.interrupt, lab.close, browse)
