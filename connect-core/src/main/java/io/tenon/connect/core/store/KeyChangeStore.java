package io.tenon.connect.core.store;

import io.tenon.connect.core.failure.MisconfigurationException;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink records the deletes of changed keys, so that the create of the new key can follow
 * its delete, and take unchanged values from the deleted row, in whichever task it is read.
 */
public interface KeyChangeStore {
  /** The name of the table in the target database. */
  String TABLE = "tenon_key_changes";

  /** The version of the stored format, which covers the table's rows and {@link SavedValues}. */
  int FORMAT = 1;

  /** How long a delete stays recorded. It matches Kafka's default retention. */
  Duration RETENTION = Duration.ofDays(7);

  /**
   * Returns those of the ids whose creates need not wait, because this connector has recorded their
   * deletes or cannot record any. For use by the task's thread.
   */
  Set<String> recorded(Collection<String> ids);

  /**
   * Whether a create that has all its values must still follow its delete. Any thread may call
   * this.
   *
   * @param table the table's name, or null if that is not known yet
   */
  boolean needsOrder(@Nullable String table);

  /** Throws {@link MisconfigurationException} for a row of another format. */
  static void checkFormat(int format) {
    if (format != FORMAT) {
      throw new MisconfigurationException(
          TABLE
              + " holds rows of format "
              + format
              + ", and this version knows only "
              + FORMAT
              + "; upgrade the sink");
    }
  }
}
