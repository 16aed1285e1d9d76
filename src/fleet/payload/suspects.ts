// Ranks a payload's changes by the words that they share with a failure. It suggests where to look, and proves nothing.
import { readFileSync } from 'node:fs';
import { causeOf } from '../../bundle/disk.ts';
import { readChangelog, type PayloadChange } from '../../formats/ci/changelog.ts';
import { decodeText } from '../../formats/text.ts';
import { distinct, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Finding, Suspect } from '../../model/report.ts';

const MOST_SUSPECTS = 5;
/** Words of nearly every repository's name, change or failure. */
const COMMON = new Set(
  `openshift cluster operator controller kubernetes kube sig test tests testing failed failure fail error with from that
  this should not the and for have does ocpbugs jira issue add fix update use when after before into feature suite
  conformance parallel serial apigroup monitor resource type server step e2e condition change changes ensure pod pods
  config image images github com pkg api manager runtime are was has can all new bump remove`.split(/\s+/),
);
/** What the repositories of a special interest group are called, where that is not the group's own name. */
const REPOSITORIES: Record<string, string> = {
  'sig-network-edge': 'ingress router dns',
  'sig-network': 'ovn multus',
  'sig-cli': 'oc',
  'sig-auth': 'authentication oauth',
  'sig-api-machinery': 'apiserver',
  'sig-imageregistry': 'registry',
  'sig-instrumentation': 'monitoring prometheus',
  'sig-storage': 'csi',
  'sig-mco': 'machine',
  'sig-builds': 'builder',
  'Test Framework': 'origin',
  Installer: 'installer',
};

export function loadChangelog(path: string): PayloadChange[] {
  let changes: PayloadChange[] | undefined;
  try {
    changes = readChangelog(decodeText(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}.`);
  }
  if (changes) return changes;
  throw new UsageError(
    `${path}: not a changelog. Give the release controller's JSON for the payload, or the output of \`oc adm release info --changelog\`.`,
  );
}

function wordsOf(text: string): Set<string> {
  const words = `${text} ${text.replace(/([a-z])([A-Z])/g, '$1 $2')}`.toLowerCase().match(/[a-z][a-z\d]+/g) ?? [];
  return new Set(words.filter((word) => !COMMON.has(word) && (word.length > 2 || word === 'oc')));
}

export function rankSuspects(changes: readonly PayloadChange[], failure: Finding): Suspect[] {
  const { component, title, entities, failure: { reason = '' } = {} } = failure;
  const owner = wordsOf(`${component} ${REPOSITORIES[component] ?? ''}`);
  const tests = entities.filter(({ kind }) => kind === 'Test').slice(0, 3);
  const said = wordsOf([title, reason, ...tests.map(({ name }) => name)].join(' '));
  const worded = changes.map((change) => ({
    change,
    name: wordsOf(`${change.images} ${change.repository}`),
    subject: wordsOf(change.subject),
  }));
  const holders = groupBy(
    worded.flatMap(({ name, subject }) => distinct([...name, ...subject])),
    (word) => word,
  );
  const rarity = (word: string): number => Math.log(1 + changes.length / holders.get(word)!.length);
  return worded
    .map(({ change, name, subject }) => {
      // The owner's name in a repository's counts most, and a word of the failure in a change's subject least.
      const weigh = (word: string): number =>
        rarity(word) * (owner.has(word) ? 2 : Number(said.has(word))) * (name.has(word) ? 2 : 1);
      const shared = distinct([...name, ...subject])
        .filter((word) => weigh(word) > 0)
        .sort((a, b) => weigh(b) - weigh(a));
      return { change, shared, score: sumBy(shared, weigh) * (change.repository === component ? 3 : 1) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, _, [best]) => score >= best!.score / 3)
    .slice(0, MOST_SUSPECTS)
    .map(({ change: { repository, subject, url }, shared }) => ({
      repository,
      subject,
      url,
      shared: shared.slice(0, 4),
    }));
}
