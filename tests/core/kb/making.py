"""Small tables for tests, written as lines of cells between bars."""

from graphtalk.kb import KnowledgeBase, Table
from graphtalk.kb.catalog import Catalog
from graphtalk.kb.config import parse_config

BIKES = """
Code|Make|Model|Type|Extras|Price|Weight (kg)|Range|Tier|Grade|\
Electric|Ready From|Test Ride|Shop Hours|Avg Rating|Country
B-1|Orlo|Trail King|Mountain bike|lights, rack|£649|13.2|45 min|budget|C|N|14/02/2027|09:30|Mon-Fri 9am-5pm|4.1|France
B-2|Vant|Zip Three|Folding bike|rack|£1,150|17|2 h|mid-range|A|Y|03/01/2027|18:00|Sat-Sun 10am-2pm|4.8|Italy
B-3|Orlo|Golden Teak|Road bike|none|POA|8.5|1h 30m|premium|B|N|25/03/2027|19:00|Daily 18:00-02:00|3.9|New Zealand
B-4|Vant|The Signalman|Cargo bike|bell, lights|£2,400|30|3 h|luxury|D|Y|Now|10:00|Closed|4.5|Australia
B-5|Orlo|Café Racer|Tandem||free||||||||||
"""


def table(text: str) -> Table:
    header, *lines = (line.split("|") for line in text.strip().splitlines())
    return Table(header, [{name: cell for name, cell in zip(header, line, strict=True) if cell} for line in lines])


def catalog(config: str = "", **tables: str) -> Catalog:
    return Catalog(KnowledgeBase({name: table(text) for name, text in tables.items()}), parse_config(config))
