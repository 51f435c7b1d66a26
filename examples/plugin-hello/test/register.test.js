import assert from 'node:assert/strict';
import {test} from 'node:test';
import {testHermes} from 'hermes/testing';

const plugin = new URL('..', import.meta.url);

test('the model greets by name with the tool', async (t) => {
  const replies = [{calls: [{name: 'hello_greet', args: {name: 'Ada'}}]}, 'I greeted her.'];
  const hermes = await testHermes({plugin, replies});
  t.after(() => hermes.close());

  const session = await hermes.session();
  const response = await session.prompt('Greet Ada');
  assert.equal(response.message, 'I greeted her.');
  assert.deepEqual(hermes.requests[1].toolResults, ['Hello, Ada!']);
});

test('the slash command wants a name', async (t) => {
  const hermes = await testHermes({plugin});
  t.after(() => hermes.close());

  const session = await hermes.session();
  assert.equal((await session.command('/hello Ada')).text, 'Hello, Ada!');
  await assert.rejects(session.command('/hello'), {code: 'no_name'});
});
