"""Spells out the short forms that headers use."""

import re
from collections.abc import Sequence

from graphtalk.text.english import word_set


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split(", "))


_ANYWHERE = _pairs(
    "acc=account, acct=account, addr=address, adv=advance, aircon=air conditioning, alc=alcohol, amt=amount, "
    "approx=approximate, appt=appointment, appts=appointments, arr=arrival, avail=available, ave=average, "
    "avg=average, ba=bathrooms, bal=balance, baths=bathrooms, batt=battery, bldg=building, br=bedrooms, btl=bottle, "
    "cap=capacity, cert=certificate, chg=charge, conc=concession, cond=condition, config=configuration, crs=course, "
    "ct=count, ctrl=control, cust=customer, del=delivery, dep=departure, dept=department, desc=description, "
    "descr=description, dest=destination, disp=dispenser, dist=distance, dob=date of birth, dur=duration, "
    "emp=employee, est=estimated, exp=experience, ext=extension, extn=extension, firstname=first name, flr=floor, "
    "flt=flight, fmt=format, fname=first name, fr=from, freq=frequency, gdn=garden, gf=gluten free, hcp=handicap, "
    "hr=hour, hrly=hourly, hrs=hours, ht=height, inc=included, incl=included, info=information, ingr=ingredient, "
    "insta=Instagram, jct=junction, lang=language, langs=languages, lastname=last name, len=length, lge=large, "
    "lname=last name, loc=location, lvl=level, manuf=manufacturer, max=maximum, med=medium, mem=memory, "
    "mfg=manufacturer, mfr=manufacturer, mgr=manager, min=minimum, mins=minutes, mob=mobile, mtg=meeting, mth=month, "
    "mthly=monthly, mths=months, nbr=number, nr=number, nts=nights, num=number, occ=occupancy, odo=mileage, "
    "opt=option, org=organisation, pax=passengers, pcs=pieces, perfs=performances, ph=phone, pkg=package, "
    "plat=platform, pop=population, pos=position, poss=possible, prev=previous, pricerange=price range, "
    "prod=product, prop=property, pts=points, qty=quantity, ref=reference, reg=registration, req=required, "
    "res=resolution, rms=rooms, rtn=return, sesh=session, sml=small, src=source, stn=station, stu=student, "
    "supp=supplement, svc=service, svcs=services, tel=phone, temp=temperature, tix=tickets, trans=transmission, "
    "veg=vegetarian, vg=vegan, vol=volume, wk=week, wkend=weekend, wkly=weekly, wks=weeks, wt=weight, yr=year, "
    "yrs=years, zipcode=zip code"
)
_ALONE = _pairs(
    "co=county, est=established, h=height, l=length, w=width, v=vegetarian, pp=pages, m/f=sex, "
    "a/c=air conditioning, etd=departure time, ddi=direct line, ea=each"
)
_PHRASES = _pairs(
    "cat no=catalogue number, cat number=catalogue number, new pts=new patients, pub year=publication year, "
    "pub date=publication date, op days=operating days, fee cap=fee cap, price cap=price cap, data cap=data cap, "
    "inc vat=including VAT, incl vat=including VAT, ex vat=excluding VAT, hr dept=HR department, "
    "hr contact=HR contact, while u=while you"
)
_CASED = {
    word.lower(): word
    for word in word_set("ID OS RAM CPU GPU ABV SKU URL TV ISBN IBU API ANC MOQ OEM UPC IMEI SLA SIM ATM ISP 4G 5G")
    | word_set("dB kWh mAh kJ Hz")
}
_WORDS = word_set(
    "age bed day fee job key map pay sex tax top use way win gym bar pet car spa size name type year date city code "
    "time room area cost rank team note food rate rent town make unit item role term text last hire of to in at no"
)
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz]{2,5}")


def spell_out(words: Sequence[str], shouted: bool) -> str:
    """In lower case, but for acronyms. `shouted`: the whole header is in capitals, so they mark no acronym."""
    if len(words) == 1 and words[0].lower() in _ALONE:
        return _ALONE[words[0].lower()]
    spelt, rest = [], list(words)
    while rest:
        phrase = _PHRASES.get(" ".join(rest[:2]).lower())
        spelt.append(phrase or _spell(rest[0], shouted))
        del rest[: 2 if phrase else 1]
    return " ".join(spelt)


def _spell(word: str, shouted: bool) -> str:
    lower = word.lower()
    if word == "PCs":
        return word
    if known := _ANYWHERE.get(lower) or _CASED.get(lower):
        return known
    if lower in _WORDS:
        return lower
    if _NO_VOWEL.fullmatch(lower) and lower not in ("km", "kg", "cm", "mm", "ml", "ft", "lb", "lbs", "sq", "st"):
        return word.upper()
    capitals = word.removesuffix("s")
    return word if capitals.isupper() and len(capitals) <= 4 and not shouted and word[1:] != "s" else lower
