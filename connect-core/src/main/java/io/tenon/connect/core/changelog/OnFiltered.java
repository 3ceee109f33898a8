package io.tenon.connect.core.changelog;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.config.OptionGroup;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;

/** What becomes of a record that a transform filters out. */
public enum OnFiltered {
  /** A delete if the record is known to be a change of a row, and otherwise nothing. */
  DELETE,
  DROP,
  TOMBSTONE;

  public static final String OPTION = "on.filtered";

  /** The filter is named as in "an inner join". */
  public static void define(OptionGroup group, String filter) {
    group.choice(
        OPTION,
        OnFiltered.class,
        DELETE,
        "What becomes of a record that "
            + filter
            + " filters out. `delete` takes the row out of the target if the record is a change"
            + " event, or a keyed record in an upserting sink, and drops any other. `tombstone`"
            + " treats every record as a row.");
  }

  public static OnFiltered of(AbstractConfig config) {
    return OptionGroup.chosen(config, OPTION, OnFiltered.class);
  }

  /** For a change event. Within Tenon a delete event does all that a tombstone does, and more. */
  public OnFiltered forChangeEvent() {
    ChainContext chain = ChainContext.current();
    if (this == DELETE && chain.destination() == Destination.SKIPS_DELETES) {
      return DROP;
    }
    return this == TOMBSTONE && (chain.unwrapsEvents() || chain.destination().appliesChangelog())
        ? DELETE
        : this;
  }

  /**
   * What a plain record becomes: its tombstone, or nothing.
   *
   * @param hasFilterColumns whether the record has every field that the filter reads
   */
  public <R extends ConnectRecord<R>> List<R> forPlainRecord(
      R record, boolean hasFilterColumns, Supplier<R> tombstone) {
    ChainContext chain = ChainContext.current();
    if (this == TOMBSTONE) {
      return List.of(tombstone.get());
    }
    // A sink may find the key in the row. A patch says nothing of the fields that it lacks.
    boolean isRow = record.key() == null ? chain.destination().upserts() : chain.isUpsertStream();
    if (this == DROP
        || !isRow
        || (!hasFilterColumns && chain.destination() == Destination.PATCHES)) {
      return List.of();
    }
    // Nobody has asked for this tombstone, so a later step that cannot find its row may drop it.
    return List.of(BeforeImage.ABSENT.mark(tombstone.get(), null, null));
  }
}
