package io.tenon.connect.core.changelog;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.connector.ConnectRecord;

/**
 * What a transform or a stage knows of the Tenon connector that runs it.
 *
 * <p>Connect gives a transform only its own options. It does apply a sink's transforms on the
 * thread that starts and stops the task, so the task binds the context to that thread. A chain of
 * stages binds it to its own. Under any other connector the context is {@link #UNKNOWN}.
 *
 * @param unwrapsEvents whether the chain has a step that turns change events into rows
 * @param filters the uses of Kafka's Filter among the connector's transforms
 * @param routerPredicates the options of each predicate that decides whether a transform gives a
 *     record another topic or key
 */
public record ChainContext(
    Destination destination,
    boolean unwrapsEvents,
    List<Filter> filters,
    List<Map<String, String>> routerPredicates) {
  public static final ChainContext UNKNOWN =
      new ChainContext(Destination.UNKNOWN, false, List.of(), List.of());

  private static final ThreadLocal<ChainContext> CURRENT = ThreadLocal.withInitial(() -> UNKNOWN);

  /** A Filter, which drops each record for which its predicate gives {@code dropsOn}. */
  public record Filter(Map<String, String> predicateOptions, boolean dropsOn) {}

  /** The same for stages, in which Filter can delete rows. */
  public ChainContext forStages() {
    return new ChainContext(destination, unwrapsEvents, List.of(), List.of());
  }

  public static ChainContext current() {
    return CURRENT.get();
  }

  /** Makes this the context of the calling thread, until {@link #unbind}. */
  public void bind() {
    CURRENT.set(this);
  }

  public static void unbind() {
    CURRENT.remove();
  }

  /** The result on which a Filter drops records, if one has a predicate with these options. */
  public Optional<Boolean> filterDropsOn(Map<String, ?> predicateOptions) {
    return filters.stream()
        .filter(
            filter -> predicateOptions.entrySet().containsAll(filter.predicateOptions.entrySet()))
        .map(Filter::dropsOn)
        .findFirst();
  }

  /** Whether a predicate with these options decides where a transform sends a record. */
  public boolean guardsRouter(Map<String, ?> predicateOptions) {
    return routerPredicates.stream()
        .anyMatch(options -> predicateOptions.entrySet().containsAll(options.entrySet()));
  }

  /** Whether a plain record with a key stands for that key's row. */
  public boolean isUpsertStream() {
    return destination.upserts() || (unwrapsEvents && destination == Destination.UNKNOWN);
  }

  /**
   * Whether a step that needs a row's former values can do without this tombstone. Debezium sends
   * one after each delete event, and the event has done the work. That is sound because {@link
   * #isUnwrappedRow} finds each row that only such a tombstone would delete.
   */
  public boolean canDropTombstone(ConnectRecord<?> tombstone) {
    return destination == Destination.SKIPS_DELETES
        || destination == Destination.APPLIES_CHANGE_EVENTS
        || comesFromChangeEvents(tombstone)
        || BeforeImage.of(tombstone, null, null) == BeforeImage.ABSENT;
  }

  /** Whether a plain record is known to be a change event that has lost its former row. */
  public boolean isUnwrappedRow(ConnectRecord<?> row) {
    return row.key() != null && comesFromChangeEvents(row);
  }

  /** The failure of a step, as a message names it, that cannot retract such a record's row. */
  public static BadRecordException unwrappedTooEarly(String step) {
    return new BadRecordException(
        step
            + " needs a row's former values to retract it, and this change event has been"
            + " unwrapped; unwrap it afterwards, or list both ToUpsert and this step under stages,"
            + " with no other product's transform between them. If no row is ever to be removed,"
            + " set on.delete=drop on the Select");
  }

  private boolean comesFromChangeEvents(ConnectRecord<?> record) {
    return (destination.upserts() || destination == Destination.UNKNOWN)
        && (unwrapsEvents || RowOrigin.hasDebeziumMetadata(record));
  }
}
