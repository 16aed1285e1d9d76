import { mkdirSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { writeWholeFile } from '../../bundle/scratch.ts';
import { distinct } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { objectAt, type Json, type JsonObject } from '../../model/json.ts';
import { printable } from '../../model/words.ts';
import { countAt, nameOf, objectsAt, textAt } from '../fields.ts';
import { toJson } from '../print/serialise.ts';
import type { Reply } from '../reply.ts';
import { selectObjects } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';

/** What a MachineConfig holds, by the path that it is extracted to. */
type Parts = Map<string, Buffer>;

const SETTINGS = 'settings.json';
const DIFF_TIMEOUT_MS = 10_000;

/** Decodes MachineConfigs into `folder/NAME/`, all of them if none is named, and lists the files written. */
export function extractMachineConfigs(bundle: Bundle, names: string[], folder: string): Reply {
  const { groups, notes, errors } = selectObjects(
    bundle,
    ['machineconfigs', ...names],
    {},
    { skipKeys: () => ['managedFields'] },
  );
  const written: string[] = [];
  for (const config of groups.flatMap(({ objects }) => objects)) {
    for (const [path, content] of partsOf(bundle, config)) {
      const target = join(folder, confined(nameOf(config)), path);
      try {
        // A MachineConfig holds pull secrets and keys.
        mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
        writeWholeFile(target, content, 0o600);
        written.push(`${printable(target)}\n`);
      } catch (error) {
        errors.push(`${target}: cannot be written (${messageOf(error)}).`);
      }
    }
  }
  return { text: written.join(''), notes, errors };
}

/** The files, units, users and settings in which two MachineConfigs differ, as a unified diff or only by name. */
export function compareMachineConfigs(bundle: Bundle, names: [string, string], showContents: boolean): Reply {
  const [before, after] = [
    partsOf(bundle, configCalled(bundle, names[0])),
    partsOf(bundle, configCalled(bundle, names[1])),
  ];
  const changes = distinct([...before.keys(), ...after.keys()])
    .sort()
    .flatMap((path) => {
      const [old, current] = [before.get(path), after.get(path)];
      if (old && current?.equals(old)) return [];
      if (showContents)
        return [
          patch(old ? `${names[0]}/${path}` : '/dev/null', current ? `${names[1]}/${path}` : '/dev/null', old, current),
        ];
      if (!old) return [`[+ADDED] ${path}\n`];
      return [`${current ? '[*CHANGED]' : '[-REMOVED]'} ${path}\n`];
    });
  return {
    text: printable(changes.join('')),
    notes: changes.length === 0 ? [`${names.join(' and ')} hold the same.`] : [],
  };
}

function patch(oldName: string, newName: string, old: Buffer | undefined, current: Buffer | undefined): string {
  const isBinary = old?.includes(0) || current?.includes(0);
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  const text = isBinary
    ? undefined
    : createTwoFilesPatch(
        oldName,
        newName,
        old?.toString() ?? '',
        current?.toString() ?? '',
        undefined,
        undefined,
        options,
      );
  return text ?? `Files ${oldName} and ${newName} differ\n`;
}

function configCalled(bundle: Bundle, name: string): JsonObject {
  const { groups, notes, errors } = selectObjects(
    bundle,
    ['machineconfigs', name],
    {},
    { skipKeys: () => ['managedFields'] },
  );
  const config = groups[0]?.objects[0];
  if (!config) throw new UsageError([...notes, ...errors].join('\n'));
  return config;
}

/** A name from the input as a relative path that `..` cannot lead out of. */
function confined(path: string): string {
  return posix.normalize(`/${path.replaceAll('\\', '/')}`).slice(1);
}

function partsOf(bundle: Bundle, machineConfig: JsonObject): Parts {
  const { config, ...settings } = objectAt(machineConfig, 'spec');
  const parts: Parts = new Map();
  const modes: JsonObject = {};
  for (const file of objectsAt(config, 'storage', 'files')) {
    const path = confined(textAt(file, 'path'));
    if (file.mode !== undefined) modes[`/${path}`] = countAt(file, 'mode').toString(8).padStart(4, '0');
    try {
      const pieces = [file.contents, ...objectsAt(file, 'append')].map((piece) =>
        decodeContents(piece, bundle.limits.documentBytes),
      );
      parts.set(`storage/files/${path}`, Buffer.concat(pieces));
    } catch (error) {
      bundle.warn({
        file: `MachineConfig ${nameOf(machineConfig)}`,
        reason: `/${path} cannot be decoded (${messageOf(error)}); its source is given instead`,
      });
      parts.set(`storage/files/${path}.source`, Buffer.from(`${textAt(file, 'contents', 'source')}\n`));
    }
  }
  const units: JsonObject = {};
  for (const { contents, dropins, name, ...state } of objectsAt(config, 'systemd', 'units')) {
    const folder = `systemd/units/${confined(textAt(name))}`;
    units[textAt(name)] = state;
    if (contents) parts.set(folder, Buffer.from(textAt(contents)));
    for (const dropin of objectsAt(dropins))
      parts.set(`${folder}.d/${confined(textAt(dropin, 'name'))}`, Buffer.from(textAt(dropin, 'contents')));
  }
  for (const user of objectsAt(config, 'passwd', 'users')) {
    parts.set(`passwd/users/${confined(textAt(user, 'name'))}`, Buffer.from(`${toJson(user, 2)}\n`));
  }
  const { files: _files, ...storage } = objectAt(config, 'storage');
  const rest = {
    ...settings,
    fileModes: modes,
    units,
    storage,
    ignitionVersion: textAt(config, 'ignition', 'version'),
  };
  return parts.set(SETTINGS, Buffer.from(`${toJson(rest, 2)}\n`));
}

/** An Ignition resource: a data URL, perhaps gzipped. Any other URL is not fetched. */
function decodeContents(contents: Json | undefined, maxBytes: number): Buffer {
  const source = textAt(contents, 'source');
  if (!source) return Buffer.alloc(0);
  const [, header, data = ''] = /^data:([^,]*),(.*)$/s.exec(source) ?? [];
  if (header === undefined) throw new Error('it is not a data URL');
  const unescaped = Buffer.from(data)
    .toString('latin1')
    .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const bytes = Buffer.from(unescaped, header.endsWith(';base64') ? 'base64' : 'latin1');
  return textAt(contents, 'compression') === 'gzip' ? gunzipSync(bytes, { maxOutputLength: maxBytes }) : bytes;
}
