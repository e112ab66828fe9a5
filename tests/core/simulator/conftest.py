import pytest

from graphtalk.kb import read_kb
from graphtalk.runtime.bundle import Bundle
from graphtalk.runtime.sessions import Device
from graphtalk.simulator import Simulator

SMALL_TOWN = b"""{
"hotel": [
  {"name": "The Anchor", "type": "guesthouse", "area": "north", "pricerange": "cheap", "stars": 3, "parking": "no",
   "internet": "yes", "phone": "01632 960001"},
  {"name": "Birch Lodge", "type": "guesthouse", "area": "north", "pricerange": "expensive", "stars": 4,
   "parking": "yes", "internet": "yes", "phone": "01632 960002"},
  {"name": "Corn Exchange", "type": "hotel", "area": "centre", "pricerange": "cheap", "stars": 2, "parking": "yes",
   "internet": "no"}],
"train": [
  {"trainID": "WM1001", "departure": "Wrenmouth", "destination": "Aldermere", "day": "Friday", "leaveAt": "07:46",
   "arriveBy": "08:24", "price": "9.50 pounds", "duration": "38 minutes"},
  {"trainID": "WM1002", "departure": "Wrenmouth", "destination": "Aldermere", "day": "Friday", "leaveAt": "09:46",
   "arriveBy": "10:24", "price": "9.50 pounds", "duration": "38 minutes"}]}"""


@pytest.fixture(scope="session")
def simulator():
    return Simulator(Bundle.open("town-sim"), Device("cpu"))


@pytest.fixture(scope="session")
def town(simulator):
    return simulator.catalog()


@pytest.fixture(scope="session")
def small_town(simulator):
    return simulator.catalog(read_kb(SMALL_TOWN, "application/json"))
