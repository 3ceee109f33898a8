package io.tenon.connect.sql.shuffle;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.execution.FragmentEnvironment;
import io.tenon.connect.sql.script.JoinSide;
import io.tenon.connect.sql.state.ByteStore;
import io.tenon.connect.sql.state.StateFormat;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of one sender that have been read and not yet processed, and the progress that those
 * before them reported. Most blocks are processed at once. The others are stored at the next
 * commit.
 */
final class SenderQueue {
  final JoinSide side;
  SenderProgress progress = SenderProgress.NONE;

  /** Where the operator has stopped within the first entry, if it has started that. */
  byte @Nullable [] cursor;

  /** How many partitions the sender has said that its group has. */
  int senders;

  private final ByteStore store;
  private final FragmentEnvironment fragment;
  private final byte[] name;
  private final Deque<byte[]> unstored = new ArrayDeque<>();

  /** The numbers of the first block, and of the next one to be added. */
  private long head;

  private long tail;

  /** The first block, which has an entry at the position. A position of 0 is before its header. */
  private byte @Nullable [] block;

  private int position;
  private byte @Nullable [] storedState;

  SenderQueue(
      JoinSide side, int group, int partition, ByteStore store, FragmentEnvironment fragment) {
    this.side = side;
    this.store = store;
    this.fragment = fragment;
    name = new BinaryOutput().writeLong(group).writeLong(partition).toByteArray();
    storedState = store.get(stateKey());
    if (storedState != null) {
      BinaryInput in = StateFormat.open(storedState);
      senders = in.readInt();
      progress = SenderProgress.read(in);
      head = in.readLong();
      tail = in.readLong();
      position = in.readInt();
      cursor = in.hasRemaining() ? in.readSized() : null;
      block = isEmpty() ? null : store.get(blockKey(head));
    }
  }

  boolean isEmpty() {
    return head == tail;
  }

  long head() {
    return head;
  }

  long tail() {
    return tail;
  }

  void add(byte[] received) {
    unstored.add(received);
    fragment.heap().add(received.length);
    tail++;
    moveToEntry();
  }

  /** Starts to read the first entry. */
  BinaryInput entry() {
    return new BinaryInput(requireNonNull(block), position);
  }

  /** Removes the first entry, which ends at this position. */
  void removeEntry(int end) {
    position = end;
    moveToEntry();
  }

  void flush() {
    long number = tail - unstored.size();
    for (byte[] each : unstored) {
      store.put(blockKey(number++), each);
      fragment.heap().add(-each.length);
    }
    unstored.clear();
    BinaryOutput out = StateFormat.value().writeLong(senders);
    progress.write(out);
    out.writeLong(isEmpty() ? 0 : head).writeLong(isEmpty() ? 0 : tail).writeLong(position);
    if (cursor != null) {
      out.writeSized(cursor);
    }
    byte[] state = isEmpty() && progress.equals(SenderProgress.NONE) ? null : out.toByteArray();
    if (!Arrays.equals(state, storedState)) {
      store.put(stateKey(), state);
      storedState = state;
    }
  }

  /** Removes the blocks that have no entry left, and takes over their progress. */
  private void moveToEntry() {
    while (!isEmpty() && (block == null || position == block.length)) {
      boolean isStored = tail - head > unstored.size();
      if (block == null) {
        block = requireNonNull(isStored ? store.get(blockKey(head)) : unstored.element());
        BinaryInput in = StateFormat.open(block);
        BlockHeader.read(in);
        position = in.position();
        continue;
      }
      finish(BlockHeader.read(StateFormat.open(block)));
      if (isStored) {
        store.put(blockKey(head), null);
      } else {
        fragment.heap().add(-unstored.remove().length);
      }
      head++;
      block = null;
      position = 0;
    }
  }

  private void finish(BlockHeader header) {
    SenderProgress reported = header.progress();
    if (reported != null) {
      progress = reported.withWatermark(Math.max(progress.watermark(), reported.watermark()));
    }
    if (header.isLast()) {
      fragment.engine().suggestCommit();
    }
  }

  private byte[] stateKey() {
    return StateFormat.key(StateFormat.SENDER).writeRaw(name).toByteArray();
  }

  private byte[] blockKey(long number) {
    return StateFormat.key(StateFormat.BLOCK).writeRaw(name).writeLong(number).toByteArray();
  }
}
