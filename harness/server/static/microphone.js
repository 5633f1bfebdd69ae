// Turns the microphone into timed frames of 16-bit samples.

// This runs on the audio thread, so a busy page shifts no frame's time.
function sampler() {
  registerProcessor("sampler", class extends AudioWorkletProcessor {
    constructor({ processorOptions }) {
      super();
      Object.assign(this, processorOptions, { phase: 0, sum: 0, count: 0, frame: [] });
    }

    process([[input = []]]) {
      for (const sample of input) {
        this.sum += sample;
        this.count++;
        this.phase += this.rate;
        if (this.phase < sampleRate) continue;
        const mean = Math.max(-1, Math.min(1, this.sum / this.count));
        for (; this.phase >= sampleRate; this.phase -= sampleRate) this.add(mean * 32767);
        this.sum = this.count = 0;
      }
      return true;
    }

    add(sample) {
      if (this.frame.push(sample) < (this.rate * this.frameMs) / 1000) return;
      this.port.postMessage({ at: Date.now() - this.frameMs, samples: Int16Array.from(this.frame) });
      this.frame = [];
    }
  });
}

// Resolves with a function that closes the microphone, and rejects if it cannot be had.
async function openMicrophone(rate, frameMs, onFrame, onLost) {
  // The filters for calls would take a mutter, or a facilitator across the room, for noise.
  const audio = { echoCancellation: false, noiseSuppression: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const context = new AudioContext();
  const wake = () => context.resume(); // After a reload, a browser may wait for a click.
  const close = () => {
    document.removeEventListener("click", wake);
    for (const track of stream.getTracks()) track.stop();
    context.close();
  };
  try {
    const source = new Blob([`(${sampler})()`], { type: "text/javascript" });
    await context.audioWorklet.addModule(URL.createObjectURL(source));
  } catch (error) {
    close();
    throw error;
  }
  const options = { channelCount: 1, channelCountMode: "explicit", processorOptions: { rate, frameMs } };
  const node = new AudioWorkletNode(context, "sampler", options);
  node.port.onmessage = ({ data }) => onFrame(data);
  const belowHalfRate = new BiquadFilterNode(context, { frequency: 0.45 * rate });
  context.createMediaStreamSource(stream).connect(belowHalfRate).connect(node).connect(context.destination);
  stream.getTracks()[0].onended = onLost;
  document.addEventListener("click", wake);
  return () => {
    node.port.onmessage = null;
    close();
  };
}

const loudness = (samples) =>
  Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length) / 32767;
