package io.tenon.connect.sql.runtime;

import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.state.StateFormat;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Packs the entries for each partition of a shuffle into blocks, each of which is one Kafka record.
 * A block is its version, whether it is the last of a commit, and then its entries.
 */
final class ShuffleWriter {
  private static final int BLOCK_BYTES = 32 << 10;
  private static final int LAST_FLAG_INDEX = 1;

  private final String name;
  private final FragmentContext context;
  private final @Nullable BinaryOutput[] blocks;

  ShuffleWriter(String name, int partitions, FragmentContext context) {
    this.name = name;
    this.context = context;
    blocks = new BinaryOutput[partitions];
  }

  /** Starts an entry with its key, and returns the block to which the caller adds the rest. */
  BinaryOutput startEntry(byte[] key) {
    int partition = blocks.length == 1 ? 0 : Utils.toPositive(Utils.murmur2(key)) % blocks.length;
    BinaryOutput block = blocks[partition];
    if (block == null || block.size() >= BLOCK_BYTES) {
      send(partition, false);
      block = new BinaryOutput().writeByte(StateFormat.VERSION).writeByte(0);
      blocks[partition] = block;
    }
    return block.writeSized(key);
  }

  void flush() {
    for (int partition = 0; partition < blocks.length; partition++) {
      send(partition, true);
    }
  }

  private void send(int partition, boolean isLast) {
    BinaryOutput block = blocks[partition];
    if (block != null) {
      byte[] bytes = block.toByteArray();
      bytes[LAST_FLAG_INDEX] = (byte) (isLast ? 1 : 0);
      context.shuffle(name, partition, bytes);
      blocks[partition] = null;
    }
  }
}
