// What has been released must stay. To release more, run this with RELEASE=1, which adds the rest to released.json.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../src/cli/program.ts';
import * as library from '../src/index.ts';

const RELEASED = 'test/released.json';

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
    ...children.flatMap(([field, child]) => schemaFields(child, `${path}.${field}`)),
  ];
}

const present = {
  commands: commandLines(createProgram()),
  report: schemaFields(JSON.parse(readFileSync('schema/report.schema.json', 'utf8')), 'report'),
  exports: Object.keys(library),
};
const released = JSON.parse(readFileSync(RELEASED, 'utf8'));

test.each(Object.entries(present))('the released %s are all still there', (part, names) => {
  expect(released[part].length).toBeGreaterThan(0);
  expect(released[part].filter((name: string) => !names.includes(name))).toEqual([]);
});

if (process.env.RELEASE) {
  const merged = Object.entries(present).map(([part, names]) => [
    part,
    [...new Set<string>([...released[part], ...names])].sort(),
  ]);
  writeFileSync(RELEASED, `${JSON.stringify(Object.fromEntries(merged), null, 2)}\n`);
}
