package io.tenon.connect.jdbc.source.offset;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checksums of a table's first row and of the last rows behind its cursor. Each column has its own
 * checksum, so a row is still recognised after columns have been added, dropped or retyped.
 */
public final class RowSample {
  static final int LAST_ROWS = 16;
  public static final RowSample EMPTY = new RowSample(new int[0], List.of());

  private final int[] signatures;

  /** The first row, and then the last rows in the cursor's order. */
  private final List<int[]> rows;

  /** How well a row matches a row of the sample, from the weakest match to the strongest. */
  enum Match {
    NONE,
    /** The row has the same position, and at least one equal timestamp or UUID. */
    STAMPED,
    /** The row differs only in columns that were null in the sample. */
    FILLED,
    SAME
  }

  private RowSample(int[] signatures, List<int[]> rows) {
    this.signatures = signatures;
    this.rows = rows;
  }

  static RowSample of(SampledColumns columns, int[] first, List<int[]> last) {
    List<int[]> rows = new ArrayList<>(last);
    rows.add(0, first);
    return new RowSample(columns.signatures(), rows);
  }

  /** Throws {@link IllegalArgumentException} for text that {@link #text} did not produce. */
  static RowSample parse(String text) {
    IntBuffer numbers = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text)).asIntBuffer();
    int width = numbers.hasRemaining() ? numbers.get() : 0;
    if (width <= 0 || numbers.remaining() % width != 0 || numbers.remaining() / width < 2) {
      throw new IllegalArgumentException("it is no sample of rows");
    }
    List<int[]> rows = new ArrayList<>();
    while (numbers.hasRemaining()) {
      int[] row = new int[width];
      numbers.get(row);
      rows.add(row);
    }
    return new RowSample(rows.get(0), rows.subList(1, rows.size()));
  }

  /**
   * The stored form, which is 32-bit integers in Base64: the number of columns, the columns'
   * signatures, and then the checksums of each row.
   */
  String text() {
    ByteBuffer bytes =
        ByteBuffer.allocate(Integer.BYTES * (1 + signatures.length * (1 + rows.size())));
    IntBuffer numbers = bytes.asIntBuffer().put(signatures.length).put(signatures);
    rows.forEach(numbers::put);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  boolean isOf(SampledColumns columns) {
    return Arrays.equals(signatures, columns.signatures());
  }

  /** The sample as it is after these rows have been sent. */
  public RowSample after(SampledColumns columns, List<@Nullable Object[]> sent) {
    if (sent.isEmpty()) {
      return this;
    }
    boolean continues = !isEmpty() && isOf(columns);
    List<int[]> last = new ArrayList<>(continues ? rows.subList(1, rows.size()) : List.of());
    sent.subList(Math.max(0, sent.size() - LAST_ROWS), sent.size())
        .forEach(row -> last.add(columns.checksums(row)));
    return of(
        columns,
        continues ? rows.get(0) : columns.checksums(sent.get(0)),
        last.subList(Math.max(0, last.size() - LAST_ROWS), last.size()));
  }

  /**
   * The row's best match in the sample. Only the columns that the table had then and still has are
   * compared.
   */
  Match match(SampledColumns columns, int[] row) {
    List<Integer> then = Arrays.stream(signatures).boxed().toList();
    int[] indexes = Arrays.stream(columns.signatures()).map(then::indexOf).toArray();
    // An equal position proves nothing if the table shares none of its other columns with the
    // sample.
    boolean hasOthers = Math.min(indexes.length, signatures.length) > columns.ofPosition();
    if (Arrays.stream(indexes, hasOthers ? columns.ofPosition() : 0, indexes.length)
        .allMatch(index -> index < 0)) {
      return Match.NONE;
    }
    return rows.stream()
        .map(sampled -> compare(columns, row, sampled, indexes))
        .max(Comparator.naturalOrder())
        .orElse(Match.NONE);
  }

  private static Match compare(SampledColumns columns, int[] row, int[] sampled, int[] indexes) {
    int[] changed =
        IntStream.range(0, row.length)
            .filter(i -> indexes[i] >= 0 && row[i] != sampled[indexes[i]])
            .toArray();
    if (changed.length == 0) {
      return Match.SAME;
    } else if (Arrays.stream(changed).allMatch(i -> sampled[indexes[i]] == SampledColumns.NULL)) {
      return Match.FILLED;
    }
    boolean stamped =
        changed[0] >= columns.ofPosition()
            && IntStream.range(0, row.length)
                .filter(i -> columns.isStamp(i) && indexes[i] >= 0)
                .anyMatch(i -> row[i] != SampledColumns.NULL && row[i] == sampled[indexes[i]]);
    return stamped ? Match.STAMPED : Match.NONE;
  }
}
