package io.tenon.connect.core.changelog;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.config.OptionGroup;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;

/** The option {@code on.filtered}: what a step emits for a record that it filters out. */
public enum OnFiltered {
  /** Emits a delete if the record is known to belong to a changelog, and otherwise nothing. */
  DELETE,
  DROP,
  TOMBSTONE;

  public static final String OPTION = "on.filtered";

  /**
   * Defines the option. The filter's name, such as "an inner join", goes into the documentation.
   */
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

  /**
   * Returns the setting that applies to a change event in the current chain. A sink that skips
   * deletes gets none. A Tenon sink or ToUpsert gets a delete event in place of a tombstone,
   * because the event deletes the same row and also has a before image and a source.
   */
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
   * Returns what a filtered plain record becomes: a tombstone, or nothing.
   *
   * @param hasFilterColumns whether the record has every field that the filter reads
   */
  public <R extends ConnectRecord<R>> List<R> forPlainRecord(
      R record, boolean hasFilterColumns, Supplier<R> tombstone) {
    ChainContext chain = ChainContext.current();
    if (this == TOMBSTONE) {
      return List.of(tombstone.get());
    }
    // With no record key, only a sink that upserts can find the key, in the row's columns.
    boolean isUpsert =
        record.key() == null ? chain.destination().upserts() : chain.isUpsertStream();
    // A patch that lacks a column of the filter does not show that the stored row fails the filter.
    if (this == DROP
        || !isUpsert
        || (!hasFilterColumns && chain.destination() == Destination.PATCHES)) {
      return List.of();
    }
    // The user did not ask for this tombstone, so a later step that cannot route it may drop it.
    return List.of(BeforeImage.ABSENT.mark(tombstone.get(), null, null));
  }
}
