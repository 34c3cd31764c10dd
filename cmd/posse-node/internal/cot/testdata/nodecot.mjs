// Reads or writes a CoT stream with @tak-ps/node-cot, for nodecot_test.go.
//
//   node nodecot.mjs DIR read    parses standard input, and prints a summary of each event as JSON
//   node nodecot.mjs DIR write   prints what a client named Gus might send
//
// DIR is where the package is installed.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const [dir, mode] = process.argv.slice(2);
const entry = createRequire(resolve(dir, 'package.json')).resolve('@tak-ps/node-cot');
const { default: CoT, DirectChat, ForceDelete } = await import(pathToFileURL(entry));

function summary(xml) {
  const cot = new CoT(xml); // It throws unless the event fits the package's schema.
  const { id, geometry, properties: p } = cot.to_geojson();
  const { emergency, link, __forcedelete } = cot.raw.event.detail;
  return {
    id,
    type: p.type,
    callsign: p.callsign === 'UNKNOWN' ? undefined : p.callsign,
    endpoint: p.contact?.endpoint,
    [geometry.type]: geometry.type === 'Point' ? geometry.coordinates.slice(0, 2) : geometry.coordinates,
    remarks: p.remarks,
    battery: p.status?.battery,
    course: p.course,
    speed: p.speed,
    fill: p.fill,
    chat: p.chat && [p.chat.messageId, p.chat.senderCallsign, p.chat.chatgrp._attributes.uid0, p.chat.chatroom, p.chat.id],
    emergency: emergency?._attributes,
    link: link?._attributes?.uid,
    force: __forcedelete && true,
  };
}

function events() {
  const here = { type: 'Point', coordinates: [7.98034, 46.55012, 2110] };
  const line = { type: 'LineString', coordinates: [[7, 46], [8, 47]] };
  const feature = (id, properties, geometry = here) => CoT.from_geojson({ id, type: 'Feature', properties, geometry });
  const from = { uid: 'uid-Gus', callsign: 'Gus' };
  const chat = (messageId, uid, callsign, message) => new DirectChat({ from, to: { uid, callsign }, messageId, message });
  // The package has no builder for emergencies, so it only checks and writes these details.
  const emergency = (type, detail) => {
    const { event } = feature('15550100-9-1-1', { type }).raw;
    return new CoT({ event: { ...event, detail } });
  };
  return [
    CoT.ping(),
    feature('uid-Gus', { type: 'a-f-G-U-C', callsign: 'Gus', contact: { endpoint: '*:-1:stcp' }, status: { battery: '80' }, course: 90, speed: 1.5 }),
    chat('c1', 'All Chat Rooms', 'All Chat Rooms', 'a < b & "é"'),
    chat('c2', 'posse-a3', 'Ann', 'psst'),
    feature('u1', { type: 'b-m-p-s-m', callsign: 'Glove', remarks: 'blue' }),
    feature('u2', { callsign: 'Drawing' }, line),
    new ForceDelete('u1'),
    emergency('b-a-o-pan', {
      link: { _attributes: { uid: 'uid-Gus', type: 'a-f-G-U-C', relation: 'p-p' } },
      emergency: { _attributes: { type: 'Ring The Bell' }, _text: 'Gus' },
    }),
    emergency('b-a-o-can', { emergency: { _attributes: { cancel: 'true' }, _text: 'Gus' } }),
  ];
}

if (mode === 'read') {
  console.log(JSON.stringify(readFileSync(0, 'utf8').split(/(?<=<\/event>)/).map(summary)));
} else {
  console.log(events().map((cot) => cot.to_xml()).join('\n'));
}
