package io.tenon.connect.jdbc.source.offset;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.jdbc.dialect.TableIdentity;
import io.tenon.connect.jdbc.source.config.RecordOptions;
import io.tenon.connect.jdbc.source.plan.TablePlan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an offset records about its table, so that a later task can tell whether it reads the same
 * table and produces the same kind of records.
 *
 * @param identity the table's identity with checksums in place of its texts, or null if it is
 *     unknown
 * @param keyColumns the names of the records' key columns, or empty
 * @param deleteColumn the value of {@code soft.delete.column}, or empty if the table had no such
 *     column
 */
public record TableFingerprint(
    @Nullable TableIdentity identity, RowSample sample, String keyColumns, String deleteColumn) {
  private static final String FINGERPRINT = "fingerprint";
  private static final String KEY_COLUMNS = "key_columns";
  private static final String DELETE_COLUMN = "soft_delete_column";
  private static final int PARTS = 8;
  static final Set<String> FIELDS = Set.of(FINGERPRINT, KEY_COLUMNS, DELETE_COLUMN);

  /**
   * Reads the fingerprint of a stored offset. The stored text starts with a checksum of the
   * position. If a user has moved the offset and left the text in place, the checksum no longer
   * matches, and the identity and the sample are ignored.
   */
  public static TableFingerprint of(Map<String, ?> offset, List<Object> position) {
    TableFingerprint bare =
        new TableFingerprint(
            null,
            RowSample.EMPTY,
            Objects.toString(offset.get(KEY_COLUMNS), ""),
            Objects.toString(offset.get(DELETE_COLUMN), ""));
    String[] parts = Objects.toString(offset.get(FINGERPRINT), "").split("/", -1);
    if (!parts[0].equals(digest(position.toString()))) {
      return bare;
    }
    try {
      if (parts.length != PARTS) {
        throw new IllegalArgumentException("it has " + parts.length + " parts");
      }
      return bare.with(
          new TableIdentity(
              parts[1], number(parts[2]), number(parts[3]), parts[4], parts[5], number(parts[6])),
          RowSample.parse(parts[7]));
    } catch (IllegalArgumentException e) {
      throw new MisconfigurationException(
          "the " + FINGERPRINT + " of an offset is damaged; set the offset without it", e);
    }
  }

  /** An identity in the form in which it is stored and compared. */
  static TableIdentity digest(TableIdentity whole) {
    return new TableIdentity(
        digest(whole.server()),
        whole.logPosition(),
        whole.startTime(),
        digest(whole.table()),
        digest(whole.storage()),
        whole.nextNumber());
  }

  public TableFingerprint with(@Nullable TableIdentity newIdentity, RowSample newSample) {
    return new TableFingerprint(newIdentity, newSample, keyColumns, deleteColumn);
  }

  /**
   * The fingerprint with the plan's key columns and soft-delete column. Throws {@link
   * OptionException} if the plan's records would contradict the records that were already sent.
   */
  public TableFingerprint updatedFor(TablePlan plan, RecordOptions options) {
    if (!deleteColumn.isEmpty()
        && deleteColumn.equals(options.softDeleteColumn())
        && !plan.converter().marksDeletes()) {
      throw new OptionException(
          RecordOptions.DELETED,
          plan.table()
              + " no longer has that column, so its deleted rows would look live; name the column"
              + " that marks them now, or set the table's offset without "
              + DELETE_COLUMN);
    }
    if (!keyColumns.isEmpty()
        && !keyColumns.equals(plan.keyNames())
        && options.keyForm() != RecordOptions.KeyForm.NONE
        && options.keys().in(plan.table()).isEmpty()) {
      throw new OptionException(
          RecordOptions.KEYS,
          "the records of "
              + plan.table()
              + " were keyed by "
              + keyColumns
              + ", which is no longer its primary key, so no new record would replace an old one;"
              + " set key.columns="
              + keyColumns
              + " to keep that key, or name the new key's columns there");
    }
    return new TableFingerprint(
        identity,
        sample,
        plan.keyNames(),
        plan.converter().marksDeletes() ? options.softDeleteColumn() : "");
  }

  public void addTo(Map<String, Object> offset, List<Object> position) {
    if (!keyColumns.isEmpty()) {
      offset.put(KEY_COLUMNS, keyColumns);
    }
    if (!deleteColumn.isEmpty()) {
      offset.put(DELETE_COLUMN, deleteColumn);
    }
    if (identity != null && !sample.isEmpty()) {
      offset.put(
          FINGERPRINT,
          String.join(
              "/",
              digest(position.toString()),
              identity.server(),
              text(identity.logPosition()),
              text(identity.startTime()),
              identity.table(),
              identity.storage(),
              text(identity.nextNumber()),
              sample.text()));
    }
  }

  private static String digest(String text) {
    return text.isEmpty() ? "" : Integer.toHexString(SampledColumns.checksum(text));
  }

  private static String text(long number) {
    return number == TableIdentity.UNKNOWN ? "" : Long.toString(number);
  }

  private static long number(String text) {
    return text.isEmpty() ? TableIdentity.UNKNOWN : Long.parseLong(text);
  }
}
