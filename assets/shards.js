// Loading the report's data, which comes as scripts so that it works from disk. render/explorer/ writes it.
"use strict";

const sitegen = (() => {
  const { edition: version, routes: given } = document.querySelector("[data-edition]").dataset;
  const routes = JSON.parse(given);
  const root = new URL(routes.root, location.href);
  const arrived = new Map();
  const loading = new Map();

  function bytesOf(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  }

  function unpacked(content) {
    const TYPES = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
    for (const [name, value] of Object.entries(content)) {
      if (value?.width) content[name] = new TYPES[value.width](bytesOf(value.packed).buffer);
    }
    return content;
  }

  // A shard is lines of JSON, compressed: one for the whole shard, and then its records.
  async function inflated(base64) {
    const inflating = new DecompressionStream("deflate");
    const writer = inflating.writable.getWriter();
    writer.write(bytesOf(base64));
    writer.close();
    const lines = await new Response(inflating.readable).text();
    const records = JSON.parse(`[${lines.replaceAll("\n", ",")}]`);
    return { ...records.shift(), records };
  }

  const arrive = (path, itsVersion, content) => arrived.set(`${path}.js?v=${itsVersion}`, content);

  // A file of another version numbers its models and items differently, so it counts as missing.
  function load(path, wanted = version) {
    const file = `${path}.js?v=${wanted}`;
    if (!loading.has(file)) {
      loading.set(file, new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = new URL(file, root);
        script.onload = script.onerror = () => {
          const content = arrived.get(file);
          script.remove();
          if (arrived.delete(file)) return resolve(typeof content === "string" ? inflated(content) : content);
          loading.delete(file);
          reject(new Unloaded(path));
        };
        document.head.append(script);
      }).then(unpacked));
    }
    return loading.get(file);
  }

  class Unloaded extends Error {}

  // The browser restores a position before the page is drawn. So a step of history keeps the link by which it was left.
  const linksTo = (href) => [...document.querySelectorAll("main a")].filter((link) => link.href === href);

  function keepPlace(link) {
    if (!link && !history.state?.place) return;
    const place = link && { href: link.href, nth: linksTo(link.href).indexOf(link), top: link.getBoundingClientRect().top };
    try {
      history.replaceState({ ...history.state, place }, "");
      history.scrollRestoration = place ? "manual" : "auto";
    } catch {} // some browsers keep no history for files on disk
  }

  function returnTo({ href, nth, top }) {
    const link = linksTo(href)[nth];
    if (!link) return;
    link.closest("details")?.setAttribute("open", "");
    scrollBy(0, link.getBoundingClientRect().top - top);
    link.focus({ preventScroll: true });
  }

  // What a page draws depends on its address alone, so links, reloading and Back all work alike.
  function follow(draw, complain) {
    let turn = 0;
    async function redraw(how = {}) {
      const mine = ++turn;
      const main = document.querySelector("main");
      const place = history.state?.place;
      main.setAttribute("aria-busy", "true");
      main.classList.toggle("returning", Boolean(place));
      try {
        await draw(new URLSearchParams(location.search), () => mine === turn, how);
        if (place && mine === turn) returnTo(place);
      } catch (error) {
        if (mine === turn) complain(document.querySelector("[data-unloaded]").dataset.unloaded);
        if (!(error instanceof Unloaded)) throw error;
      } finally {
        if (mine === turn) main.removeAttribute("aria-busy");
      }
    }
    function go(address, how = {}) {
      try {
        history[how.replace ? "replaceState" : "pushState"](how.state ?? null, "", address);
        history.scrollRestoration = "auto";
      } catch {
        return location.assign(address); // some browsers keep no history for files on disk
      }
      drawn = location.search;
      return redraw(how);
    }
    let drawn = location.search;
    addEventListener("click", (event) => keepPlace(isPlainClick(event) && event.target.closest("main a")), true);
    addEventListener("input", () => keepPlace(null));
    addEventListener("popstate", () => {
      if (drawn !== location.search) redraw({ returned: true });
      else if (history.state?.place) returnTo(history.state.place);
      drawn = location.search;
    });
    redraw();
    return go;
  }

  function address(path, query = {}) {
    const pairs = Object.entries(query).flatMap(([name, values]) =>
      [values].flat().filter((value) => value !== null && value !== undefined && value !== "")
        .map((value) => `${name}=${encodeURIComponent(value)}`));
    return new URL(path + (pairs.length ? `?${pairs.join("&")}` : ""), root).href;
  }

  const isPlainClick = (event) => !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

  return { routes, arrive, load, follow, address, isPlainClick };
})();
