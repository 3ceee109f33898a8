package io.tenon.connect.sql.shuffle;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.state.StateFormat;
import org.jspecify.annotations.Nullable;

/**
 * The start of a block, which is one record of a shuffle: the version, flags, and what they
 * announce. The block's entries follow it.
 *
 * @param isLast whether the sender has sent all that it had
 * @param group the index of the sender's group. A shuffle of one input that needs no watermarks
 *     does not tell its senders apart, and has -1 here
 * @param senders how many partitions the sender knows its group to have
 * @param progress the sender's progress after the block's entries, if the block reports it
 */
record BlockHeader(
    boolean isLast, int group, int partition, int senders, @Nullable SenderProgress progress) {
  static final int ANY_SENDER = -1;

  private static final int LAST = 1;
  private static final int HAS_SENDER = 2;
  private static final int HAS_PROGRESS = 4;

  /** Reads what follows the version. */
  static BlockHeader read(BinaryInput in) {
    int flags = in.readByte();
    boolean isLast = (flags & LAST) != 0;
    return (flags & HAS_SENDER) == 0
        ? new BlockHeader(isLast, ANY_SENDER, 0, 1, null)
        : new BlockHeader(
            isLast,
            in.readInt(),
            in.readInt(),
            in.readInt(),
            (flags & HAS_PROGRESS) == 0 ? null : SenderProgress.read(in));
  }

  /** Returns a block that has no entries yet. */
  BinaryOutput write() {
    BinaryOutput out =
        StateFormat.value()
            .writeByte(
                (isLast ? LAST : 0)
                    | (group == ANY_SENDER ? 0 : HAS_SENDER)
                    | (progress == null ? 0 : HAS_PROGRESS));
    if (group != ANY_SENDER) {
      out.writeLong(group).writeLong(partition).writeLong(senders);
    }
    if (progress != null) {
      progress.write(out);
    }
    return out;
  }
}
