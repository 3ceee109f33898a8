package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Weighs the events of one column whose old rows were given a zero or a null. Debezium describes a
 * default of {@code 0} and one of {@code nextval(...)} alike, and literals are far more common. So
 * the value stands unless the events are those of a computed default:
 *
 * <ul>
 *   <li>A before image has another value, in a row that still holds the assumed one. Where bad
 *       records are tolerated it takes two rows, since one may have missed the update that set it.
 *   <li>New rows count up as a sequence does that has numbered the old rows.
 *   <li>Updates of single rows that still hold the assumed value show random text. A transaction
 *       that updates several is taken for one that fills the column.
 * </ul>
 *
 * <p>A computed default does not give the assumed value, so any event with that value confirms it.
 * For use by the writer thread.
 */
final class AssumedValue {
  private static final int COUNTED_ROWS = 5;
  private static final int RANDOM_TEXTS = 3;

  /** How many new rows may show a sequence, and how many stored rows may be read. */
  private static final int MAX_SAMPLES = 1_000;

  /** A partition gets only some of a sequence's numbers, and its gaps vary. */
  private static final int GAP_FOR_EACH_PARTITION = 4;

  /** A UUID, or a hash in hex. */
  private static final Pattern RANDOM_TEXT = Pattern.compile("[\\p{XDigit}-]{16,}");

  private final ToIntFunction<String> partitionCounts;
  private final Map<TopicPartition, Count> counts = new HashMap<>();
  private final Set<Long> numbers = new HashSet<>();
  private final Set<String> texts = new HashSet<>();
  private final Set<Long> transactions = new HashSet<>();
  private final Set<Long> ofOneOldRow = new HashSet<>();
  private int rowsToRefute;
  private boolean isNoSequence;
  private int reads;

  enum Verdict {
    OPEN,
    CONFIRMED,
    REFUTED
  }

  /** The latest new row of a partition, and how many rows have counted up to it. */
  private record Count(long offset, long value, int rows) {}

  AssumedValue(ToIntFunction<String> partitionCounts, boolean toleratesErrors) {
    rowsToRefute = toleratesErrors ? 2 : 1;
    this.partitionCounts = partitionCounts;
  }

  /** Whether the event has the value that the field's schema gives to old rows. */
  static boolean isShownBy(RowValues row, String field, @Nullable Object stated) {
    return row.has(field)
        && (!SourceDefaults.isRefutedBy(stated, row.current(field))
            || (row.knowsFormer(field) && !SourceDefaults.isRefutedBy(stated, row.former(field))));
  }

  /**
   * Takes a change event that has the field. A record that is given again counts once.
   *
   * @param stated the default in the field's schema
   * @param isOldRow asks the database whether the event's row holds the assumed value. It is null
   *     if an earlier event of that row has been seen, or if the row has no key
   */
  Verdict weigh(
      RowValues row, String field, @Nullable Object stated, @Nullable BooleanSupplier isOldRow) {
    BufferedRecord record = row.record();
    boolean refuted = false;
    if (row.knowsFormer(field)) {
      if (SourceDefaults.isRefutedBy(stated, row.former(field)) && read(isOldRow)) {
        return addRefutingRow();
      }
    } else if (record.deletes) {
      // Its other fields are placeholders.
      return Verdict.OPEN;
    } else if (stated != null && record.transaction() >= 0) {
      Object value = row.current(field);
      if (record.image() != BeforeImage.ABSENT) {
        refuted = value instanceof String text && addsRandomText(record, text, isOldRow);
      } else if (value instanceof Long || value instanceof Integer || value instanceof Short) {
        long number = ((Number) value).longValue();
        if (number == 1) {
          // A sequence would have given this to an old row.
          return Verdict.CONFIRMED;
        }
        refuted = countsUp(record, number);
      }
    }
    if (refuted) {
      return Verdict.REFUTED;
    }
    return isShownBy(row, field, stated) ? Verdict.CONFIRMED : Verdict.OPEN;
  }

  private Verdict addRefutingRow() {
    rowsToRefute--;
    return rowsToRefute > 0 ? Verdict.OPEN : Verdict.REFUTED;
  }

  private boolean countsUp(BufferedRecord create, long value) {
    TopicPartition partition = create.route.source();
    Count last = counts.get(partition);
    if (isNoSequence || (last != null && create.offset <= last.offset)) {
      return false;
    }
    isNoSequence = value < 1 || !numbers.add(value) || numbers.size() > MAX_SAMPLES;
    int partitions = partitionCounts.applyAsInt(partition.topic());
    int maxGap = partitions == 1 ? 1 : GAP_FOR_EACH_PARTITION * partitions;
    int rows =
        (last != null && value > last.value && value - last.value <= maxGap) ? last.rows + 1 : 1;
    counts.put(partition, new Count(create.offset, value, rows));
    return !isNoSequence && rows >= COUNTED_ROWS;
  }

  private boolean addsRandomText(
      BufferedRecord update, String value, @Nullable BooleanSupplier isOldRow) {
    if (isOldRow == null || reads >= MAX_SAMPLES || !RANDOM_TEXT.matcher(value).matches()) {
      return false;
    } else if (transactions.contains(update.transaction())) {
      ofOneOldRow.remove(update.transaction());
      return false;
    }
    if (read(isOldRow) && texts.add(value)) {
      ofOneOldRow.add(update.transaction());
    }
    transactions.add(update.transaction());
    return ofOneOldRow.size() >= RANDOM_TEXTS;
  }

  private boolean read(@Nullable BooleanSupplier isOldRow) {
    return isOldRow != null && reads++ < MAX_SAMPLES && isOldRow.getAsBoolean();
  }
}
