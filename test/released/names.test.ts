// What has been released must stay. To release more, run this with RELEASE=1, which adds the rest to released.json.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { Command } from 'commander';
import { afterAll, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import * as library from '../../src/index.ts';
import { bundleRoutes } from '../../src/server/bundle.ts';
import { fleetRoutes } from '../../src/server/fleet/routes.ts';
import { kubeApi } from '../../src/server/kube/api.ts';
import { createMcpServer } from '../../src/server/mcp/server.ts';
import { open } from '../browse/gather.ts';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

const RELEASED = 'test/released.json';
const GATHER = 'samples/must-gather';

function commandLines(command: Command, above = ''): string[] {
  return command.commands.flatMap((each) => {
    const path = `${above}${each.name()}`;
    const flags = each.options.flatMap(({ short, long, argChoices = [] }) => [
      short,
      long,
      ...argChoices.map((choice) => `${long}=${choice}`),
    ]);
    return [
      ...[each.name(), ...each.aliases()].map((name) => `${above}${name}`),
      ...flags.filter(Boolean).map((flag) => `${path} ${flag}`),
      ...commandLines(each, `${path} `),
    ];
  });
}

/** Each field of the schema with its type or one of its values, and whether it is always there. */
function schemaFields(schema: any, path: string): string[] {
  const children = Object.entries({
    ...schema.properties,
    ...schema.$defs,
    ...(schema.items && { '[]': schema.items }),
  });
  return [
    ...[schema.enum ?? schema.const ?? schema.type ?? schema.$ref ?? []].flat().map((form) => `${path}: ${form}`),
    ...(schema.required ?? []).map((field: string) => `${path}.${field} is required`),
    ...(schema.anyOf ?? []).flatMap((choice: unknown) => schemaFields(choice, path)),
    ...children.flatMap(([field, child]) => schemaFields(child, `${path}.${field}`)),
  ];
}

function exportedTypes() {
  const index = readFileSync('src/index.ts', 'utf8');
  const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name!);
  return [
    ...all(index, /[{,] type (\w+)/g),
    ...all(index, /^export type \{ (.*) \}/gm).flatMap((names) => names.split(', ')),
    ...all(index, /^export type \* from '(.*)'/gm).flatMap((file) =>
      all(readFileSync(join('src', file), 'utf8'), /^export (?:interface|type) (\w+)/gm),
    ),
  ];
}

// No request is made, so the servers need no logs and no store.
async function routes() {
  const servers = {
    bundle: bundleRoutes({ report: await library.analyze([GATHER]), objects: [] }, {}),
    fleet: fleetRoutes({}, {}),
    kube: kubeApi((await open()).bundle),
  };
  return Object.entries(servers).flatMap(([name, server]) =>
    server.routes.filter(({ path }) => !path.endsWith('*')).map(({ method, path }) => `${name} ${method} ${path}`),
  );
}

async function mcpTools() {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await Promise.all([createMcpServer({ store: {} }, {}).connect(far), client.connect(near)]);
  const { tools } = await client.listTools();
  await client.close();
  return tools.flatMap(({ name, inputSchema, outputSchema }) => [
    // An argument may become optional.
    ...schemaFields(inputSchema, `${name} input`).filter((field) => !field.endsWith(' is required')),
    ...schemaFields(outputSchema, `${name} output`),
  ]);
}

/** Each field with its type. The keys of labels and measurements are data, so they are left out. */
function jsonFields(value: unknown, path: string): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => jsonFields(item, `${path}[]`));
  if (typeof value !== 'object' || /\.(?:labels|measurements)$/.test(path)) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, part]) => jsonFields(part, `${path}.${key}`));
}

/** These commands have no schema, so their fields are those that they print for the samples. */
async function jsonOutputs() {
  const store = tempFolder();
  cpSync('test/fleet/fixtures/store-v1/store', store, { recursive: true });
  const tag = '4.19.0-0.nightly-2025-03-04-010203';
  const inputs = tempFolder({
    'runs/e2e/1/finished.json': '{"timestamp":1741089600,"passed":false}',
    'runs/e2e/1/build-log.txt': 'error: the widget is upside down\n',
    'bugs/7.txt': 'The widget is upside down\n',
  });
  const ci = (name: string, ...args: string[]) => [`ci ${name}`, ...args, '--store', store];
  const commands = [
    ['explain', 'etcd/slow-disk'],
    ['why', 'checkout', GATHER],
    ['why', 'etcd/leader-changes', GATHER],
    ['why', 'f4', GATHER],
    ['preflight', GATHER, '--to', '4.17'],
    ['timeline', GATHER],
    ['trace', 'pod', 'web-1', 'samples/ovn.jsonl'],
    ['trace', 'pod', '--all', GATHER],
    ['trace', 'node', 'worker-1', GATHER],
    ['raft', GATHER, 'samples/nbdb-0.log'],
    ['query', '{} |= "timeout"', GATHER],
    ['query', 'sum(count_over_time({} |= "timeout" [1h]))', GATHER],
    ['diff', GATHER, '--node', 'worker-0', '--node', 'worker-1'],
    ci('search', 'tally|widget', '--type', 'all', '--until', 'latest', '--max-age', '30d'),
    ci('causes'),
    ci('compare', '--by', 'cause', '--only', '.'),
    ci('similar', '104'),
    ci('ingest', join(inputs, 'runs'), '--payload', tag),
    ci('payload', tag),
    ci('bugs', join(inputs, 'bugs')),
    ci('prune', '--keep', '1d'),
  ];
  const fields = [];
  for (const [name, ...args] of commands) {
    const { stdout, stderr } = await faultline([...name!.split(' '), ...args, '--format', 'json']);
    if (!stdout) throw new Error(`${name} printed nothing: ${stderr}`);
    fields.push(...jsonFields(JSON.parse(stdout), `${name} `));
  }
  return fields;
}

const PARTS = {
  commands: () => commandLines(createProgram()),
  report: () => schemaFields(JSON.parse(readFileSync('schema/report.schema.json', 'utf8')), 'report'),
  outputs: jsonOutputs,
  routes,
  tools: mcpTools,
  exports: () => Object.keys(library),
  types: exportedTypes,
};
const released = JSON.parse(readFileSync(RELEASED, 'utf8'));

test.each(Object.entries(PARTS))('the released %s are all still there', async (part, list) => {
  const present = await list();
  if (process.env.RELEASE) released[part] = [...new Set<string>([...(released[part] ?? []), ...present])].sort();
  expect(released[part].length).toBeGreaterThan(0);
  expect(released[part].filter((name: string) => !present.includes(name))).toEqual([]);
});

afterAll(() => {
  if (process.env.RELEASE) writeFileSync(RELEASED, `${JSON.stringify(released, null, 2)}\n`);
});
