package io.tenon.connect.core.record;

import java.util.BitSet;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * An immutable set of one partition's offsets. It is a bitmap in blocks, so that a store can write
 * only the blocks that have changed.
 *
 * @param blocks the blocks that hold an offset, by their first offset. They are never changed
 */
public record OffsetSet(SortedMap<Long, BitSet> blocks) {
  public static final OffsetSet EMPTY = new OffsetSet(Collections.emptySortedMap());
  public static final int BLOCK = 2048;

  public static OffsetSet of(LongStream offsets) {
    SortedMap<Long, BitSet> blocks = new TreeMap<>();
    offsets.forEach(
        offset ->
            blocks
                .computeIfAbsent(offset - offset % BLOCK, first -> new BitSet())
                .set((int) (offset % BLOCK)));
    return new OffsetSet(blocks);
  }

  public boolean isEmpty() {
    return blocks.isEmpty();
  }

  public boolean contains(long offset) {
    BitSet block = isEmpty() ? null : blocks.get(offset - offset % BLOCK);
    return block != null && block.get((int) (offset % BLOCK));
  }

  /** The offsets in rising order. */
  public LongStream stream() {
    return blocks.entrySet().stream()
        .flatMapToLong(block -> block.getValue().stream().mapToLong(bit -> block.getKey() + bit));
  }
}
