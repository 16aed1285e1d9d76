// Any pod, workload, Service or node: found by the search, and shown in a panel with its state and its path.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { entity, entityKey, qualifiedName, sameEntity, type Entity } from '../../src/model/entity.ts';
import type { EntityPath, HopState, PathHop } from '../../src/model/path.ts';
import type { ObjectState } from '../../src/model/report.ts';
import { plural } from '../../src/model/words.ts';
import { whyCommand } from '../../src/report/html-data.ts';
import { whenPhrase } from '../../src/report/phrases.ts';
import { useAnswer, withParameters } from './logs/api.ts';
import { Citation, Command, EntityName, Health, More, RoleTag, Section } from './parts.tsx';
import { objectLink, useFirst, usePage } from './state.ts';
import { entityText } from './words.ts';

// Thousands of rows would stall each keystroke.
const MOST_LISTED = 200;

export function Objects(): JSX.Element {
  const { inventory, matches } = usePage();
  const found = inventory.objects.filter((each) => matches(entityText(each.entity), each.state, each.node));
  const { shown, ...more } = useFirst(found.slice(0, MOST_LISTED), 6);
  const unlisted =
    inventory.unlisted > 0
      ? ` ${plural(inventory.unlisted, 'other')} did not fit this file; faultline serve has all.`
      : '';
  if (found.length === 0) {
    return (
      <p class="search-note">
        {inventory.objects.length > 0 && `No pod, workload, Service or node matches.${unlisted}`}
      </p>
    );
  }
  return (
    <Section
      id="objects"
      title="Objects"
      note={`${plural(found.length, 'match', 'matches')}, the troubled first.${unlisted}`}
    >
      <div class="card objects">
        {shown.map((object) => (
          <a key={entityKey(object.entity)} href={objectLink(object.entity)}>
            <span class="kind">{object.entity.kind}</span>
            <b>{qualifiedName(object.entity)}</b>
            <span class="aside">{placeText(object)}</span>
            <Health health={object.health} text={object.state} />
          </a>
        ))}
        <More {...more} />
      </div>
    </Section>
  );
}

function placeText({ node, restarts }: ObjectState): string {
  return [node && `on ${node}`, restarts !== undefined && plural(restarts, 'restart')].filter(Boolean).join(' · ');
}

export function ObjectPanel({ about, onClose }: { about: Entity; onClose: () => void }): JSX.Element {
  const object = usePage().objects.get(entityKey(about));
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  // Closing it in the browser's way returns the focus to where it was.
  const close = (): void => dialog.current!.close();
  return (
    <dialog
      ref={dialog}
      class="panel"
      aria-labelledby="panel-title"
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && close()}
    >
      <div key={entityKey(about)} class="panel-body">
        <div class="panel-head">
          <h2 id="panel-title">
            <span class="kind">{about.kind}</span> {qualifiedName(about)}
          </h2>
          <button type="button" aria-label="Close" autofocus onClick={close}>
            ✕
          </button>
        </div>
        {object ? <ObjectDetails object={object} /> : <p>This report does not have that object.</p>}
      </div>
    </dialog>
  );
}

function ObjectDetails({ object }: { object: ObjectState }): JSX.Element {
  const { report, files } = usePage();
  const { entity: about, health, state, node, restarts } = object;
  const findings = report.findings.filter(({ entities, defect }) =>
    [...entities, defect?.object].some((each) => each && sameEntity(each, about)),
  );
  const { shown, ...more } = useFirst(findings, 5);
  const hasLogs = about.kind === 'Pod' && files.some(({ labels }) => labels.pod === about.name);
  const query = `{namespace=${JSON.stringify(about.namespace ?? '')}, pod=${JSON.stringify(about.name)}}`;
  return (
    <>
      <p class="panel-state">
        <Health health={health} text={state} />
        {node && (
          <span>
            on <EntityName entity={entity('Node', node)} />
          </span>
        )}
        {restarts !== undefined && <span>{plural(restarts, 'restart')}</span>}
        {hasLogs && <a href={withParameters('#logs', { query, last: 'on' })}>Its logs</a>}
      </p>
      <h3>Path</h3>
      <PathOf about={about} />
      {findings.length > 0 && <h3>Findings</h3>}
      {shown.map((finding) => (
        <p key={finding.key}>
          <RoleTag finding={finding} /> <a href={`#${finding.key}`}>{finding.title}</a>{' '}
          <span class="when">{whenPhrase(finding, report.cluster)}</span>
        </p>
      ))}
      <More {...more} />
    </>
  );
}

function PathOf({ about }: { about: Entity }): JSX.Element {
  const { served, inventory, report } = usePage();
  const { value, error } = useAnswer<EntityPath>(served ? withParameters('api/path', { ...about }) : undefined);
  const packed = inventory.paths[entityKey(about)];
  const path = packed ? { ...packed, hops: packed.hops.map((index) => inventory.hops[index]!) } : value;
  if (path) return <Path path={path} />;
  if (served) return <p role={error ? 'alert' : 'status'}>{error ?? 'Following its path…'}</p>;
  const command = whyCommand(about, report.inputs);
  return <Command step={{ command, why: 'shows its path, which was left out to keep this file small' }} />;
}

// The hops from an object to all that it rests on, in the order in which a request meets them.

const TONES: Record<HopState, string> = { sound: 'good', broken: 'bad', unknown: 'unknown' };
const DEEPEST = 6;

function Path({ path: { hops, unfollowed } }: { path: EntityPath }): JSX.Element {
  const origin = hops.find((hop) => hop.origin);
  return (
    <>
      {origin && (
        <p class="path-answer">
          It breaks at {origin.entity.kind} <EntityName entity={origin.entity} />: {origin.says}
        </p>
      )}
      <ol class="hops">
        {hops.map((hop, index) => (
          <Hop
            key={index}
            hop={hop}
            isNamed={hop.origin ?? !(index > 0 && sameEntity(hops[index - 1]!.entity, hop.entity))}
          />
        ))}
        {unfollowed && <li class="hop unknown">{plural(unfollowed, 'more call')} not followed</li>}
      </ol>
    </>
  );
}

function Hop({ hop, isNamed }: { hop: PathHop; isNamed: boolean }): JSX.Element {
  const { step, entity, state, says, depth, origin, alike, evidence, collect } = hop;
  const findings = usePage().report.findings.filter(({ key }) => hop.findings.includes(key));
  return (
    <li class={`hop ${TONES[state]} ${origin ? 'origin' : ''}`} style={{ '--depth': Math.min(depth, DEEPEST) }}>
      <p class="hop-head">
        <span class={`tag ${origin ? 'solid' : ''}`}>{state}</span>
        <span class="kind">{step}</span>
        <span class="says">
          {isNamed && (
            <>
              {entity.kind} <EntityName entity={entity} />
              {alike && ` (and ${alike} more)`}:{' '}
            </>
          )}
          {says}{' '}
          {findings.map(({ key, title }) => (
            <a key={key} class="key" href={`#${key}`} title={title}>
              {key}
            </a>
          ))}
        </span>
      </p>
      {collect && <Command step={{ command: collect, why: 'would settle it' }} />}
      {evidence.length > 0 && (
        <details open={origin}>
          <summary>evidence</summary>
          {evidence.map((each, index) => (
            <Citation key={index} evidence={each} alone />
          ))}
        </details>
      )}
    </li>
  );
}
