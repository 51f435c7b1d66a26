import type {Recognizer, Synthesizer} from 'hermes/kit';
import {transcribeInPassages} from '../audio/passages.ts';
import {samplesOf} from '../audio/pcm.ts';
import {voiceSettings as settings} from '../settings.ts';
import {type Account, addressOf, type Endpoint, post, requireKey, UPLOAD_SECONDS, upload} from './http.ts';

const RATE = 24_000;

function endpointOf(account: Account, address: typeof settings.elevenSttUrl, path: string): Endpoint {
  const label = 'ElevenLabs';
  const {name, value} = requireKey(account, label, 'ELEVENLABS_API_KEY');
  const url = addressOf(address.key, account.profile.get(address), 'http', path);
  return {label, url, headers: {'xi-api-key': value}, keyName: name};
}

export function elevenLabsRecognizer(account: Account): Recognizer {
  const model = () => account.profile.get(settings.elevenSttModel);
  const endpoint = () => endpointOf(account, settings.elevenSttUrl, '/speech-to-text');
  return {
    describe: () => `${model()} at ${endpoint().url.host}`,
    transcribe(audio, options) {
      const fields = {model_id: model(), language_code: options.language, tag_audio_events: false};
      return transcribeInPassages(audio, {...options, seconds: UPLOAD_SECONDS}, (samples) =>
        upload(account, endpoint(), {...fields, samples}, options.signal),
      );
    },
  };
}

export function elevenLabsSynthesizer(account: Account): Synthesizer {
  const model = () => account.profile.get(settings.elevenTtsModel);
  function endpoint(): Endpoint {
    const voice = encodeURIComponent(account.profile.get(settings.elevenVoice));
    const result = endpointOf(account, settings.elevenTtsUrl, `/text-to-speech/${voice}`);
    result.url.searchParams.set('output_format', `pcm_${RATE}`);
    return result;
  }
  return {
    describe: () => `${model()} at ${endpoint().url.host}`,
    async synthesize(text, signal) {
      return {samples: samplesOf(await post(account, endpoint(), {text, model_id: model()}, signal)), rate: RATE};
    },
  };
}
