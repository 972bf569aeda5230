package org.mocknccl.transport;

import static java.lang.Integer.rotateRight;

import java.nio.ByteBuffer;

/** SHA-256, as in FIPS 180-4. The JDK's comes only with its whole security provider, which is slow to set up. */
final class Sha256 {
    static final int BYTES = 32;
    static final int BLOCK_BYTES = 64;

    private static final int BLOCK_WORDS = BLOCK_BYTES / Integer.BYTES;
    private static final int[] FIRST_STATE = {
        0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19
    };
    private static final int[] ROUND_CONSTANTS = {
        0x428a2f98,
        0x71374491,
        0xb5c0fbcf,
        0xe9b5dba5,
        0x3956c25b,
        0x59f111f1,
        0x923f82a4,
        0xab1c5ed5,
        0xd807aa98,
        0x12835b01,
        0x243185be,
        0x550c7dc3,
        0x72be5d74,
        0x80deb1fe,
        0x9bdc06a7,
        0xc19bf174,
        0xe49b69c1,
        0xefbe4786,
        0x0fc19dc6,
        0x240ca1cc,
        0x2de92c6f,
        0x4a7484aa,
        0x5cb0a9dc,
        0x76f988da,
        0x983e5152,
        0xa831c66d,
        0xb00327c8,
        0xbf597fc7,
        0xc6e00bf3,
        0xd5a79147,
        0x06ca6351,
        0x14292967,
        0x27b70a85,
        0x2e1b2138,
        0x4d2c6dfc,
        0x53380d13,
        0x650a7354,
        0x766a0abb,
        0x81c2c92e,
        0x92722c85,
        0xa2bfe8a1,
        0xa81a664b,
        0xc24b8b70,
        0xc76c51a3,
        0xd192e819,
        0xd6990624,
        0xf40e3585,
        0x106aa070,
        0x19a4c116,
        0x1e376c08,
        0x2748774c,
        0x34b0bcb5,
        0x391c0cb3,
        0x4ed8aa4a,
        0x5b9cca4f,
        0x682e6ff3,
        0x748f82ee,
        0x78a5636f,
        0x84c87814,
        0x8cc70208,
        0x90befffa,
        0xa4506ceb,
        0xbef9a3f7,
        0xc67178f2
    };

    private Sha256() {}

    static byte[] of(byte[] message) {
        int paddedBytes = Math.ceilDiv(message.length + 1 + Long.BYTES, BLOCK_BYTES) * BLOCK_BYTES;
        ByteBuffer blocks = ByteBuffer.allocate(paddedBytes).put(message).put((byte) 0x80);
        blocks.putLong(paddedBytes - Long.BYTES, (long) Byte.SIZE * message.length)
                .rewind();
        int[] state = FIRST_STATE.clone();
        while (blocks.hasRemaining()) {
            compress(state, schedule(blocks));
        }
        ByteBuffer digest = ByteBuffer.allocate(BYTES);
        for (int word : state) {
            digest.putInt(word);
        }
        return digest.array();
    }

    private static int[] schedule(ByteBuffer blocks) {
        int[] words = new int[ROUND_CONSTANTS.length];
        for (int t = 0; t < BLOCK_WORDS; t++) {
            words[t] = blocks.getInt();
        }
        for (int t = BLOCK_WORDS; t < words.length; t++) {
            int x = words[t - 15];
            int y = words[t - 2];
            words[t] = words[t - 16]
                    + (rotateRight(x, 7) ^ rotateRight(x, 18) ^ (x >>> 3))
                    + words[t - 7]
                    + (rotateRight(y, 17) ^ rotateRight(y, 19) ^ (y >>> 10));
        }
        return words;
    }

    private static void compress(int[] state, int[] words) {
        // The standard's variables a to h.
        int[] v = state.clone();
        for (int t = 0; t < words.length; t++) {
            int a = v[0];
            int e = v[4];
            int first = v[7]
                    + (rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25))
                    + ((e & v[5]) ^ (~e & v[6]))
                    + ROUND_CONSTANTS[t]
                    + words[t];
            int second = (rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22))
                    + ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));
            System.arraycopy(v, 0, v, 1, v.length - 1);
            v[4] += first;
            v[0] = first + second;
        }
        for (int i = 0; i < state.length; i++) {
            state[i] += v[i];
        }
    }
}
