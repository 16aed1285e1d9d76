import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { DescribeSheet } from '../describe/sheet.ts';
import { conditionOf, objectsAt, textAt, textsAt } from '../fields.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';

export interface UpgradeOptions {
  includeNotRecommended?: boolean;
  /** Only the two newest releases of each minor version, as `oc adm upgrade recommend` shows. */
  newestOnly?: boolean;
}

const WORRYING = { Failing: 'True', Upgradeable: 'False', ReleaseAccepted: 'False', RetrievedUpdates: 'False' };

/** `oc adm upgrade`, from the gathered ClusterVersion. */
export function upgradeStatus(bundle: Bundle, options: UpgradeOptions): Reply {
  const [version] = bundle.objects('ClusterVersion');
  if (!version) throw new UsageError('the ClusterVersion was not gathered.');
  const sheet = new DescribeSheet();
  const progressing = conditionOf(version, 'Progressing');
  sheet.row(
    `${progressing?.status === 'True' ? 'info: An upgrade is in progress. ' : ''}${textAt(progressing, 'message')}\n`,
  );
  for (const [type, status] of Object.entries(WORRYING)) {
    const condition = conditionOf(version, type);
    if (condition?.status !== status) continue;
    sheet.row(`${type}=${status}\n`);
    writeReason(sheet, condition);
  }
  writeChannel(sheet, version);
  writeRecommended(sheet, objectsAt(version, 'status', 'availableUpdates'), options);
  writeRisky(sheet, objectsAt(version, 'status', 'conditionalUpdates'), options);
  return { text: sheet.toString() };
}

function writeReason(sheet: DescribeSheet, condition: JsonObject | undefined): void {
  sheet.inner.row(`Reason: ${textAt(condition, 'reason')}`);
  sheet.inner.row(`Message: ${textAt(condition, 'message').trim().replaceAll('\n', '\n  ')}\n`);
}

function writeChannel(sheet: DescribeSheet, version: JsonObject): void {
  const [channel, upstream] = [textAt(version, 'spec', 'channel'), textAt(version, 'spec', 'upstream')];
  if (!channel) return;
  const available = textsAt(version, 'status', 'desired', 'channels').join(', ');
  sheet.row(upstream ? `Upstream: ${upstream}` : 'Upstream is unset, so the cluster will use an appropriate default.');
  sheet.row(`Channel: ${channel}${available && ` (available channels: ${available})`}\n`);
}

function writeRecommended(sheet: DescribeSheet, updates: JsonObject[], { newestOnly }: UpgradeOptions): void {
  if (updates.length === 0) return sheet.row('No updates available.');
  const releases = updates.map((update) => ({ version: textAt(update, 'version'), image: textAt(update, 'image') }));
  releases.sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
  const minors = groupBy(releases, ({ version }) => version.split('.', 2).join('.'));
  sheet.row('Recommended updates:\n');
  sheet.inner.row('VERSION', 'IMAGE');
  for (const { version, image } of [...minors.values()].flatMap((each) => (newestOnly ? each.slice(0, 2) : each)))
    sheet.inner.row(version, image);
}

function writeRisky(sheet: DescribeSheet, updates: JsonObject[], { includeNotRecommended }: UpgradeOptions): void {
  const risky = updates
    .map((update) => ({ update, verdict: conditionOf({ status: update }, 'Recommended') }))
    .filter(({ verdict }) => verdict?.status !== 'True');
  if (risky.length === 0) return;
  if (!includeNotRecommended)
    return sheet.row(`\nUpdates with known issues: ${risky.length}; --include-not-recommended shows them.`);
  sheet.row('\nUpdates with known issues:\n');
  for (const { update, verdict } of risky) {
    sheet.inner.row(`Version: ${textAt(update, 'release', 'version')}`);
    sheet.inner.row(`Image: ${textAt(update, 'release', 'image')}`);
    writeReason(sheet, verdict);
  }
}
