package io.tenon.connect.core.changelog;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.connector.ConnectRecord;

/**
 * What a transform or a stage knows about the Tenon connector that runs it.
 *
 * <p>Connect gives a transform only its own options, so the context travels in a thread-local.
 * Connect runs a sink's transforms on the thread that starts and stops the task, and the task binds
 * the context to that thread. A chain of stages binds the context while it runs. Under another
 * product's connector the context is {@link #UNKNOWN}.
 *
 * <p>A predicate is not told its alias, so it finds itself in {@code filters} and {@code
 * routerPredicates} by its options.
 *
 * @param unwrapsEvents whether a step of the chain turns change events into an upsert stream
 * @param filters the uses of Kafka's Filter among the connector's transforms
 * @param routerPredicates the options of each predicate that guards a transform which routes
 *     records
 */
public record ChainContext(
    Destination destination,
    boolean unwrapsEvents,
    List<Filter> filters,
    List<Map<String, String>> routerPredicates) {
  public static final ChainContext UNKNOWN =
      new ChainContext(Destination.UNKNOWN, false, List.of(), List.of());

  private static final ThreadLocal<ChainContext> CURRENT = ThreadLocal.withInitial(() -> UNKNOWN);

  /**
   * A use of Kafka's Filter, which drops each record for which its predicate returns {@code
   * dropsOn}.
   */
  public record Filter(Map<String, String> predicateOptions, boolean dropsOn) {}

  /**
   * Returns the context for stages. It lists no filters or routers, because the chain retracts rows
   * for those itself.
   */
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

  /**
   * Returns the predicate result on which a Filter drops records, if a Filter uses a predicate with
   * these options.
   */
  public Optional<Boolean> filterDropsOn(Map<String, ?> predicateOptions) {
    return filters.stream()
        .filter(
            filter -> predicateOptions.entrySet().containsAll(filter.predicateOptions.entrySet()))
        .map(Filter::dropsOn)
        .findFirst();
  }

  /** Returns whether a predicate with these options guards a transform which routes records. */
  public boolean guardsRouter(Map<String, ?> predicateOptions) {
    return routerPredicates.stream()
        .anyMatch(options -> predicateOptions.entrySet().containsAll(options.entrySet()));
  }

  /** Returns whether a plain record with a key is an upsert of that key's row. */
  boolean isUpsertStream() {
    return destination.upserts() || (unwrapsEvents && destination == Destination.UNKNOWN);
  }

  /**
   * Returns whether a step that needs before images may drop this tombstone, which has none. That
   * is so in three cases:
   *
   * <ul>
   *   <li>The sink skips deletes.
   *   <li>The stream consists of change events, where Debezium sends a tombstone after each delete
   *       event, and the event has already retracted the row. If the events turn out to be
   *       unwrapped, the step has refused their rows by {@link #isUnwrappedRow}, so no row is left
   *       behind.
   *   <li>An earlier filter emitted the tombstone without knowing that there was a row to delete.
   * </ul>
   */
  public boolean canDropTombstone(ConnectRecord<?> tombstone) {
    return destination == Destination.SKIPS_DELETES
        || destination == Destination.APPLIES_CHANGE_EVENTS
        || comesFromChangeEvents(tombstone)
        || BeforeImage.of(tombstone, null, null) == BeforeImage.ABSENT;
  }

  /**
   * Returns whether a plain record is known to be an unwrapped change event, which has lost its
   * before image.
   */
  public boolean isUnwrappedRow(ConnectRecord<?> row) {
    return row.key() != null && comesFromChangeEvents(row);
  }

  /**
   * Returns the error for a step that needs the before image of an {@linkplain #isUnwrappedRow
   * unwrapped row}.
   *
   * @param step the step's name in the message
   */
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
