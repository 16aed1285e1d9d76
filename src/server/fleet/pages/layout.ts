import { html, raw } from 'hono/html';
import type { RunId } from '../../../fleet/run.ts';
import { shellWord, shorten } from '../../../model/words.ts';

const STYLES = `
:root { color-scheme: light dark; --text: #1c2128; --muted: #57606a; --page: #fff; --panel: #f5f6f8; --rule: #d5d9df;
  --link: #0a58ca; --bad: #b42318; --bar: #c2410c; --mark: #ffe9a8 }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6e9ee; --muted: #a2abb8; --page: #12161c; --panel: #1b212a; --rule: #343c48;
    --link: #7db4ff; --bad: #ff9a8f; --bar: #f59e6b; --mark: #544413 }
}
* { box-sizing: border-box }
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page) }
header { display: flex; gap: 2rem; align-items: baseline; padding: .7rem 1.5rem; border-bottom: 1px solid var(--rule) }
nav { display: flex; gap: 1.2rem }
nav [aria-current=page] { color: var(--text); font-weight: 600; text-decoration: none }
main { max-width: 80rem; margin: auto; padding: 1rem 1.5rem 3rem; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.15rem }
h2 { margin: 1.8rem 0 .2rem; font-size: 1.05rem }
h3 { margin: 0; font-size: 1rem }
p { margin: .3rem 0 }
a { color: var(--link) }
form { display: flex; flex-wrap: wrap; gap: .6rem; align-items: end; margin-bottom: 1rem }
label { display: grid; flex: 1 1 7rem; font-size: .8rem; color: var(--muted) }
label:has([name=type]) { flex-basis: 10rem }
label.wide { flex-basis: calc(100% - 8rem) }
input, select, button { min-width: 0; height: 2.2rem; padding: 0 .5rem; font: 15px system-ui, sans-serif;
  color: var(--text); background: var(--page); border: 1px solid var(--muted); border-radius: 5px }
button { width: 7rem; color: var(--page); background: var(--link); border: 0; font-weight: 600; cursor: pointer }
pre { margin: .2rem 0 .6rem; padding: .4rem .6rem; font-size: .8rem; background: var(--panel); overflow-x: auto }
.wrap pre { white-space: pre-wrap }
mark { color: inherit; background: var(--mark) }
.muted { color: var(--muted) }
.failure, .error { color: var(--bad) }
.panel { padding: .8rem 1rem; background: var(--panel); border-radius: 6px }
.panel h2 { margin-top: 0 }
.rates { display: grid; grid-template-columns: auto minmax(4rem, 22rem) 1fr; gap: .2rem 1rem; align-items: center;
  margin: .6rem 0; overflow-wrap: normal }
.group { display: grid; grid-template-columns: 1fr 28rem; gap: .5rem 2rem; padding: .9rem 0; border-bottom: 1px solid var(--rule) }
@media (max-width: 56rem) { .group { grid-template-columns: 1fr } }
svg { display: block; width: 100%; overflow: visible }
svg text { font-size: 11px; fill: var(--muted) }
svg line { stroke: var(--rule) }
.bar { fill: var(--bar) }
.gap { fill: var(--rule); opacity: .5 }
.track { fill: var(--rule) }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; padding: 0; list-style: none }
`;

// The pages are plain HTML with forms and inline SVG. They run no script, and their policy forbids any.

export type Html = ReturnType<typeof html>;

export const PAGE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'";

const SECTIONS = { Search: '/', Causes: '/causes' };

/** `subject` tells one bookmark from another. */
export function layout(section: keyof typeof SECTIONS, subject: string, content: Html): Html {
  const links = Object.entries(SECTIONS).map(
    ([name, path]) => html`<a href="${path}" aria-current="${name === section ? 'page' : 'false'}">${name}</a>`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${subject && `${shorten(subject, 80)} · `}${section} · faultline</title>
        <link rel="icon" href="data:," />
        ${raw(`<style>${STYLES}</style>`)}
      </head>
      <body>
        <header>
          <h1>faultline</h1>
          <nav>${links}</nav>
        </header>
        <main>${content}</main>
      </body>
    </html>`;
}

export function failure(message: string): Html {
  return html`<p class="failure" role="alert">${message}</p>`;
}

export function reportAddress({ job, buildId }: RunId): string {
  return `/runs/${encodeURIComponent(job)}/${encodeURIComponent(buildId)}`;
}

export function reportLink(run: RunId, label: string): Html {
  return html`<a href="${reportAddress(run)}">${label}</a>`;
}

/** To the causes of that job's failures. */
export function jobLink(job: string): Html {
  const where = `job=^${job.replace(/[^\w-]/g, (character) => (character < '\x80' ? `\\${character}` : character))}$`;
  return html`<a href="/causes?${new URLSearchParams({ where }).toString()}">${job}</a>`;
}

export function emptyStore(name: string): Html {
  return html`<p class="panel">
    The store ${name} holds no runs. Add some with
    <code>faultline ci ingest FOLDER-OR-URL --store ${shellWord(name)}</code>, and reload this page.
  </p>`;
}

/** The address came from a user's file, so only a web address becomes a link. */
export function outsideLink(url: string, label: string): Html | undefined {
  return /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${label}</a>` : undefined;
}
