package io.tenon.connect.core.store;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a sink keeps what {@code version.field} must know beyond a table's own rows. */
public interface VersionStore {
  /** The name of the table in the target database. */
  String TABLE = "tenon_versions";

  /** The version of the stored format, which covers the table's rows and the states in them. */
  int FORMAT = 1;

  /** A stored state. It replaces a state with the same id only if that has a lower revision. */
  record Entry(String id, long revision, String state) {}

  /** The cursors of the source's log, for each partition that has written to the table. */
  List<Entry> cursors(Table table);

  /** Returns false if nothing can have been stored, which it finds out without creating a table. */
  default boolean exists() {
    return true;
  }

  /**
   * The highest value in the column. It is null if the value is not a whole number, or if the query
   * takes too long.
   */
  @Nullable BigInteger highestVersion(Table table, int column);

  /** Throws {@link MisconfigurationException} for a row of another format. */
  static void checkFormat(String table, int format) {
    if (format != FORMAT) {
      throw new MisconfigurationException(
          table
              + " holds rows of format "
              + format
              + ", and this version knows only "
              + FORMAT
              + "; upgrade the sink");
    }
  }

  /** Null unless the text is a whole number that is not negative. */
  static @Nullable BigInteger wholeNumber(@Nullable String text) {
    return text != null && text.matches("\\d{1,77}(\\.0*)?")
        ? new BigInteger(text.replaceFirst("\\..*", ""))
        : null;
  }
}
