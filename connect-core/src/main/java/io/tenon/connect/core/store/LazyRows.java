package io.tenon.connect.core.store;

import java.util.Iterator;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are coerced from their buffered records each time that they are read, so that a batch's
 * rows are never all on the heap at once. Every pass over them costs that work again. A row has a
 * coerced value, or null, for every column of the table. For use by the writer thread.
 */
public final class LazyRows implements Iterable<@Nullable Object[]> {
  public static final LazyRows NONE = new LazyRows(0, index -> new Object[0]);

  private final int size;
  private final IntFunction<@Nullable Object[]> assembler;

  public LazyRows(int size, IntFunction<@Nullable Object[]> assembler) {
    this.size = size;
    this.assembler = assembler;
  }

  public int size() {
    return size;
  }

  /** Coerces the row at this index into a new array. */
  public @Nullable Object[] assemble(int index) {
    return assembler.apply(Objects.checkIndex(index, size));
  }

  /** The rows from one index up to, and without, another. */
  public LazyRows slice(int from, int to) {
    return new LazyRows(to - from, index -> assemble(from + index));
  }

  /** The rows at the indexes that pass the test. */
  public LazyRows select(IntPredicate test) {
    int[] indexes = IntStream.range(0, size).filter(test).toArray();
    return new LazyRows(indexes.length, index -> assemble(indexes[index]));
  }

  public Stream<@Nullable Object[]> stream() {
    return IntStream.range(0, size).mapToObj(assembler);
  }

  @Override
  public Iterator<@Nullable Object[]> iterator() {
    return new Iterator<>() {
      private int next;

      @Override
      public boolean hasNext() {
        return next < size;
      }

      @Override
      public @Nullable Object[] next() {
        return assemble(next++);
      }
    };
  }
}
