import { createHash } from 'node:crypto';
import { entityKey } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import type { PathHop } from '../model/path.ts';
import type { Finding, ObjectState, Report } from '../model/report.ts';
import { printable } from '../model/words.ts';
import { headlineOf, ROLE_NAMES, verdictName, type Inventory, type PageData } from './html-data.ts';

const CONTEXT_LENGTH = 400;

/**
 * The report as one file that needs nothing else. `assets` are the page's script and styles. Only a page that is
 * `served` may make requests, and only to its own server.
 */
export function renderHtml(report: Report, assets: { script: string; styles: string }, served = false): string {
  const data: PageData = { report: slimmed(report), inventory: inventoryOf(report.objects ?? [], served), served };
  const script = assets.script.replace(/<(?=\/script|!--)/gi, String.raw`\x3c`);
  const policy = [
    "default-src 'none'",
    `script-src '${digest(script)}'`,
    `style-src '${digest(assets.styles)}'`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    ...(served ? ["connect-src 'self'"] : []),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeHtml(`${verdictName(report)}: ${headlineOf(report)}`)} · faultline</title>
<link rel="icon" href="data:,">
<style>${assets.styles}</style>
</head>
<body>
<div id="page">${withoutScripts(report)}</div>
<script id="data" type="application/json">${JSON.stringify(data, visible).replaceAll('<', String.raw`\u003c`)}</script>
<script>${script}</script>
</body>
</html>
`;
}

function digest(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}

// A browser hides control characters, and lets some of them reverse the text around them.
function visible(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? printable(value) : value;
}

function escapeHtml(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Without what the page does not show: the far ends of surrounding lines, and those lines outside findings. */
function slimmed(report: Report): Report {
  const cut = (line: string): string => (line.length > CONTEXT_LENGTH ? `${line.slice(0, CONTEXT_LENGTH)}…` : line);
  const alone = (evidence: Evidence): Evidence => ({ ...evidence, context: undefined });
  const withShortContext = ({ context, ...evidence }: Evidence): Evidence => ({
    ...evidence,
    context: context && { ...context, before: context.before.map(cut), after: context.after.map(cut) },
  });
  return {
    ...report,
    objects: undefined,
    findings: report.findings.map((finding) => ({ ...finding, evidence: finding.evidence.map(withShortContext) })),
    changes: report.changes.map((change) => ({ ...change, evidence: alone(change.evidence) })),
    timeline: report.timeline?.map((each) => ({ ...each, evidence: each.evidence && alone(each.evidence) })),
  };
}

// Bug trackers and mail programs often show an attachment with its scripts turned off.
function withoutScripts(report: Report): string {
  const findings = report.findings.filter(({ role }) => role !== 'benign');
  const missing = report.coverage.notGathered.join('; ');
  return `<main class="plain">
<h1>${escapeHtml(`${verdictName(report)}: ${headlineOf(report)}`)}</h1>
<p>Open this file in a browser with scripts allowed to see the timeline, the nodes and what was set aside.</p>
${findings.map(plainFinding).join('\n')}
${missing && `<h2>Not gathered</h2><p>${escapeHtml(missing)}</p>`}
</main>`;
}

function plainFinding({ role, title, explanation, evidence, next }: Finding): string {
  const blocks = [
    ...evidence.slice(0, 2).map(({ file, line, text }) => `${file}:${line}\n${text}`),
    ...next.map(({ command, why }) => `# ${why}\n${command}`),
  ];
  const shown = blocks.map((block) => `<pre>${escapeHtml(block)}</pre>`).join('');
  return `<h2>${ROLE_NAMES[role]}: ${escapeHtml(title)}</h2><p>${escapeHtml(explanation)}</p>${shown}`;
}

// The objects and their paths, small enough for a file that is attached to a bug.

const MOST_OBJECTS = 3000;
const MOST_PATH_BYTES = 600_000;
const CITED_LENGTH = 240;

/** `objects` has the most wanted first. A served page lists all, and asks its server for paths. */
function inventoryOf(objects: readonly ObjectState[], served: boolean): Inventory {
  const listed = served ? objects : objects.slice(0, MOST_OBJECTS);
  const inventory: Inventory = {
    objects: listed.map((object) => ({ ...object, path: undefined })),
    unlisted: objects.length - listed.length,
    hops: [],
    paths: {},
  };
  const indexes = new Map<string, number>();
  let bytes = 0;
  const indexOf = (hop: PathHop): number => {
    const text = JSON.stringify(hop);
    if (!indexes.has(text)) {
      indexes.set(text, inventory.hops.push(hop) - 1);
      bytes += text.length;
    }
    return indexes.get(text)!;
  };
  for (const { entity, path } of listed) {
    if (path && bytes < MOST_PATH_BYTES)
      inventory.paths[entityKey(entity)] = { ...path, hops: path.hops.map(slimmedHop).map(indexOf) };
  }
  return inventory;
}

function slimmedHop(hop: PathHop): PathHop {
  const evidence = hop.evidence.slice(0, hop.state === 'sound' ? 1 : 2).map(({ input, file, line, text }) => ({
    input,
    file,
    line,
    text: hop.origin ? text : text.slice(0, CITED_LENGTH),
  }));
  return { ...hop, evidence };
}
