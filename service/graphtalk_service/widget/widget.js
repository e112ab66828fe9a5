// graphtalk's chat widget. It makes no markup from text and no inline style, so it runs under a strict CSP.
(() => {
  "use strict";

  const { src, dataset } = document.currentScript;
  const { kb, title = "Chat", greeting } = dataset;
  const base = new URL("public/", src);
  const small = matchMedia("(max-width: 480px), (max-height: 480px)");

  const TIMEOUT_MS = 20_000;
  const LONGEST_WAIT_SECONDS = 30;
  const ASKS = { book: "Make this booking?", change: "Make this change?", cancel: "Cancel this booking?" };
  const ICONS = {
    chat: "M4 4h16v12H9l-5 4z",
    close: "M6 6l12 12M18 6L6 18",
    restart: "M4 4v5h5M4.5 9A8 8 0 1 1 4.5 15",
    send: "M12 19V5M6 11l6-6 6 6",
    thumb: "M17 3H6L3 14h7l-1 6 2 1 6-8zM21 3v10",
  };

  // What is kept. The session is shared by a site's tabs. What is typed or unsent belongs to one tab.

  const storageKey = `graphtalk ${base} ${kb ?? ""}`;

  function load(area, otherwise) {
    try {
      return JSON.parse(window[area].getItem(storageKey));
    } catch {
      return otherwise; // storage is blocked, so the chat lasts as long as the page
    }
  }

  function save(area, value) {
    try {
      window[area].setItem(storageKey, JSON.stringify(value));
    } catch {}
  }

  let session = load("localStorage", null);
  const tab = load("sessionStorage", null) ?? { isOpen: false, draft: "", outbox: [] };
  const saveTab = () => save("sessionStorage", tab);
  const keepSession = (value) => save("localStorage", (session = value));

  // The page

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") made.addEventListener(name, value);
      else made.setAttribute(name, value);
    }
    made.append(...children);
    return made;
  }

  function iconButton(label, icon, attributes) {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.setAttribute("aria-hidden", "true");
    path.setAttribute("d", ICONS[icon]);
    svg.append(path);
    return element("button", { class: "icon", "aria-label": label, title: label, ...attributes }, svg);
  }

  const launcher = iconButton("Open chat", "chat", { class: "icon primary launcher", click: () => open(true) });
  const log = element("div", { role: "log", "aria-label": "Conversation" });
  const typing = element("p", { class: "typing", "aria-hidden": "true", hidden: "" }, "•••");
  const offers = element("div", {});
  const scroller = element("section", { class: "scroller", tabindex: 0, "aria-label": "History" }, log, typing, offers);
  const trouble = element("p", { role: "status" });
  const retry = element("button", { hidden: "", click: () => (refocus(), work()) }, "Try again");
  const box = element("textarea", {
    "aria-label": "Message",
    placeholder: "Type a message",
    rows: 1,
    maxlength: 2000,
    dir: "auto",
    enterkeyhint: "send",
    input: () => setDraft(box.value),
    keydown: (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event),
  });
  const dialog = element(
    "dialog",
    { "aria-label": title, lang: "en", close: () => dialog.open || closed() },
    element(
      "div",
      { class: "bar primary" },
      element("h2", {}, title),
      iconButton("New chat", "restart", { click: restart }),
      iconButton("Close chat", "close", { click: () => dialog.close() }),
    ),
    scroller,
    element("div", { class: "trouble" }, trouble, retry),
    element("form", { submit }, box, iconButton("Send", "send", { class: "icon primary" })),
  );
  const hello = bubble("assistant", greeting ?? "");
  hello.hidden = !greeting;
  const host = document.createElement("graphtalk-chat");

  function bubble(role, text) {
    const speaker = element("span", { class: "unseen" }, role === "user" ? "You: " : "Assistant: ");
    return element("div", { class: role }, speaker, element("p", { class: "bubble", dir: "auto" }, text));
  }

  function reply(text, number) {
    const line = bubble("assistant", text);
    const isPressed = session.disliked.includes(number);
    line.append(iconButton("Unhelpful", "thumb", { "aria-pressed": isPressed, click: (e) => dislike(e, number) }));
    return line;
  }

  const unsent = new WeakMap();

  function bubbleOf(message) {
    if (!unsent.has(message)) unsent.set(message, bubble("user", message.text));
    return unsent.get(message);
  }

  /** Replaces the log, and has a screen reader say none of it. */
  function showTranscript(last, messages) {
    const first = last - messages.length / 2 + 1;
    const lines = messages.map(({ role, content }, at) =>
      role === "user" ? bubble(role, content) : reply(content, first + (at >> 1)),
    );
    log.setAttribute("aria-live", "off");
    log.replaceChildren(hello, ...lines, ...tab.outbox.map(bubbleOf));
    turn = last;
  }

  function choice(text, look = "") {
    return element("button", { class: look, dir: "auto", click: () => (refocus(), send(text)) }, text);
  }

  function card({ type, table, item, details }, [yes, no]) {
    const fields = Object.entries(details).filter(([, value]) => value);
    return element(
      "div",
      { class: "card", role: "group", "aria-labelledby": "ask" },
      element("p", { id: "ask" }, ASKS[type]),
      element("p", { class: "subject", dir: "auto" }, Object.values(item ?? {})[0] ?? table),
      element("dl", {}, ...fields.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, day(value))])),
      element("div", { class: "choices" }, choice(yes, "primary"), choice(no)),
    );
  }

  function day(value) {
    const date = /^\d{4}-\d\d-\d\d$/.test(value) && new Date(`${value}T12:00`);
    return date && !isNaN(date) ? date.toLocaleDateString("en-GB", { dateStyle: "full" }) : value;
  }

  function showOffers({ proposal, suggestions }) {
    const buttons = suggestions.map((text) => choice(text));
    const group = element("div", { class: "choices", role: "group", "aria-label": "Suggestions" }, ...buttons);
    const offer = !tab.outbox.length && (proposal ? card(proposal, suggestions) : buttons.length && group);
    if (!offer) offers.replaceChildren();
    else if (offer.isEqualNode(offers.firstChild)) return; // one of its buttons may have the focus
    else offers.replaceChildren(offer);
    scroll();
  }

  function showTrouble(text, mayRetry = false) {
    if (trouble.textContent !== text) trouble.textContent = text;
    retry.hidden = !mayRetry;
    for (const message of tab.outbox) bubbleOf(message).classList.toggle("unsent", mayRetry);
    if (text) scroll();
  }

  /** To the end, but no further than the top of a long last message. */
  function scroll() {
    scroller.scrollTop = scroller.scrollHeight;
    const hidden = scroller.getBoundingClientRect().top - log.lastChild.getBoundingClientRect().top;
    if (hidden > 0) scroller.scrollTop -= hidden + 8;
  }

  // On a phone, focus in the box would raise the keyboard over the answer.
  const refocus = () => (small.matches ? scroller : box).focus();

  function open(takeFocus) {
    launcher.hidden = true;
    if (small.matches) dialog.showModal();
    else dialog.open = true;
    // A modal dialog takes the focus in any case, and would give it to "New chat".
    if (takeFocus || small.matches) refocus();
    tab.isOpen = true;
    saveTab();
    scroll();
    refresh();
  }

  function closed() {
    launcher.hidden = false;
    launcher.focus();
    tab.isOpen = false;
    saveTab();
  }

  /** A phone's keyboard covers the page without resizing it. */
  function fitViewport() {
    const { height, offsetTop, scale } = visualViewport;
    dialog.style.setProperty("--height", scale > 1.01 ? "" : `${height}px`);
    dialog.style.setProperty("--top", scale > 1.01 ? "" : `${offsetTop}px`);
  }

  function setDraft(text) {
    tab.draft = text;
    if (box.value !== text) box.value = text;
    saveTab();
  }

  // The conversation

  let turn = 0;
  let isStale = true; // the server may know of turns that the log does not show
  let isWorking = false;
  let failures = 0;
  let timer;
  let chat = new AbortController();

  /** Rejects with the `status`, which is 0 if no answer came, and the seconds to `wait`. */
  async function call(path, body, headers) {
    const { signal } = chat;
    const request = new AbortController(); // Safari before 17.4 has no AbortSignal.any
    signal.addEventListener("abort", () => request.abort());
    setTimeout(() => request.abort(), TIMEOUT_MS);
    const response = await fetch(new URL(path, base), {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { ...(body && { "Content-Type": "application/json" }), ...headers },
      credentials: "omit",
      signal: request.signal,
    }).catch(() => null);
    const answer = response?.ok && (response.status === 204 || (await response.json().catch(() => null)));
    if (answer && !signal.aborted) return answer;
    throw { status: response?.ok === false ? response.status : 0, wait: Number(response?.headers.get("Retry-After")) };
  }

  const callSession = (path, body, headers) =>
    call(`sessions/${session.id}${path}`, body, { Authorization: `Bearer ${session.token}`, ...headers });

  function submit(event) {
    event.preventDefault();
    const text = box.value.trim();
    if (!text) return;
    setDraft("");
    send(text);
  }

  function send(text) {
    const message = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    tab.outbox.push(message);
    saveTab();
    log.append(bubbleOf(message));
    offers.replaceChildren();
    work();
    scroll();
  }

  /** Sends the outbox in order, and then catches up with the server. Only one of these runs at a time. */
  async function work() {
    if (isWorking) return;
    isWorking = true;
    clearTimeout(timer);
    while (tab.outbox.length || isStale) {
      const [message] = tab.outbox;
      const { signal } = chat;
      typing.hidden = !message;
      try {
        await (message ? deliver(message) : catchUp());
        failures = 0;
        if (message || !retry.hidden) showTrouble("");
      } catch (failure) {
        if (!signal.aborted && !recover(failure, message)) break;
      }
    }
    typing.hidden = true;
    isWorking = false;
  }

  async function deliver(message) {
    const isFirst = !session;
    if (isFirst) {
      const { session_id: id, token } = await call("sessions", { kb });
      keepSession({ id, token, disliked: [] });
    }
    const answer = await callSession("/turn", { text: message.text }, { "Idempotency-Key": message.key }).catch(
      (failure) => Promise.reject({ ...failure, isFirst }),
    );
    tab.outbox.shift();
    saveTab();
    // After a reload, or when another tab has spoken, this is not the turn that the log expects.
    isStale = answer.turn !== turn + 1;
    turn = isStale ? NaN : answer.turn;
    typing.hidden = true;
    log.setAttribute("aria-live", "polite");
    bubbleOf(message).classList.remove("unsent");
    bubbleOf(message).after(reply(answer.response, answer.turn));
    showOffers(answer);
    if (answer.handoff) host.dispatchEvent(new CustomEvent("graphtalk:handoff", { bubbles: true, detail: answer }));
  }

  async function catchUp() {
    const found = session && (await callSession(""));
    if (found && found.turn !== turn) showTranscript(found.turn, found.messages);
    const latest = found?.turn ? found : await call(`openers${kb ? `?${new URLSearchParams({ kb })}` : ""}`);
    if (hello.hidden && greeting === undefined) {
      hello.lastChild.textContent = latest.greeting;
      hello.hidden = false;
    }
    showOffers(latest);
    isStale = false;
  }

  /** Whether to go on at once. */
  function recover({ status = 500, wait, isFirst }, message) {
    if (session && !isFirst && (status === 404 || status === 401)) {
      expire();
      return true;
    }
    failures += 1;
    if ([0, 408, 429].includes(status) || status > 500 || (status === 500 && failures < 3)) {
      const cause = status === 429 ? "Please wait a moment." : "The assistant can't be reached.";
      showTrouble(message ? `${cause} Your message will be sent as soon as possible.` : cause, true);
      const seconds = Math.max(wait || 0, Math.min(2 ** (failures - 1), LONGEST_WAIT_SECONDS));
      if (message || dialog.open) timer = setTimeout(work, seconds * 1000);
      return false;
    }
    // What followed a refused message may depend on it, so all of them go back to the box.
    const refused = tab.outbox.splice(0);
    for (const each of refused) bubbleOf(each).remove();
    setDraft([...refused.map(({ text }) => text), box.value].join("\n").trim());
    failures = 0;
    if (status === 409) showTrouble("That was interrupted. If you were booking, ask us before you book again.");
    else if (status === 413 || status === 422) showTrouble("That message couldn't be read. Please reword it.");
    else showTrouble("The assistant isn't available. Please try later.");
    isStale = Boolean(message);
    return isStale;
  }

  function expire() {
    keepSession(null);
    turn = 0;
    isStale = true;
    for (const thumb of log.querySelectorAll("button")) thumb.remove();
    const note = element("p", { class: "note" }, "Your earlier chat has expired, so this is a new one.");
    log.setAttribute("aria-live", "polite");
    log.insertBefore(note, tab.outbox.length ? bubbleOf(tab.outbox[0]) : null);
    offers.replaceChildren();
  }

  function begin(next) {
    chat.abort();
    chat = new AbortController();
    session = next;
    showTranscript(0, []);
    offers.replaceChildren();
    showTrouble("");
  }

  function restart() {
    tab.outbox = [];
    saveTab();
    keepSession(null);
    begin(null);
    refocus();
    refresh();
  }

  /** Another tab may have gone on with the chat, or begun another. */
  function refresh() {
    const shared = load("localStorage", session);
    if (!tab.outbox.length && shared?.id !== session?.id) begin(shared);
    isStale = true;
    work();
  }

  async function dislike({ currentTarget: thumb }, number) {
    if (thumb.getAttribute("aria-pressed") === "true") return;
    thumb.setAttribute("aria-pressed", true);
    try {
      await callSession("/feedback", { turn: number, helpful: false });
      keepSession({ ...session, disliked: [...session.disliked, number] });
      if (retry.hidden) trouble.textContent = "Thank you for telling us.";
    } catch {
      thumb.setAttribute("aria-pressed", false);
      if (retry.hidden) trouble.textContent = "Your feedback couldn't be sent.";
    }
  }

  function mount() {
    if (document.querySelector(host.localName)) return;
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("@widget.css");
    root.adoptedStyleSheets = [sheet];
    root.append(launcher, dialog);
    document.body.append(host);

    // The page's shortcuts cannot tell that these keys are being typed into a box.
    for (const type of ["keydown", "keypress", "keyup"]) dialog.addEventListener(type, (e) => e.stopPropagation());
    dialog.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && dialog.close());
    for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fitViewport);
    small.addEventListener("change", () => dialog.open && (dialog.close(), open(false)));
    addEventListener("online", () => retry.hidden || work());
    document.addEventListener("visibilitychange", () => dialog.open && !document.hidden && refresh());

    box.value = tab.draft;
    showTranscript(0, []);
    if (tab.isOpen) open(false);
    else if (tab.outbox.length) work();
  }

  if (document.body) mount();
  else document.addEventListener("DOMContentLoaded", mount);
})();
