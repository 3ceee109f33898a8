package io.tenon.connect.core.version;

import io.tenon.connect.core.cdc.SourceEvent;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * What a sink remembers of a key's last delete. The deleted row's version is gone with the row, so
 * without a marker an old write that is replayed would bring the row back. A marker is immutable,
 * and its fields are stored by name through {@link StoredJson}.
 *
 * <p>If the version is a field of the row, a delete has no version of its own and inherits the
 * deleted row's. The source may then create a new row of the same key whose version starts again
 * from a low value, as a counter of updates does. Such a row is admitted if its change event is a
 * create, or a snapshot row, that follows the delete in the source.
 */
public final class DeleteMarker {
  /** The delete's version, in the text form of {@link SortableVersion}. */
  private String version = SortableVersion.NONE;

  private boolean inherited;

  /**
   * Whether the key has a new row whose version started again, so that lower versions are admitted.
   */
  private boolean recreated;

  // The delete's ChangeOrder.
  private String partition = "";
  private long time = -1;
  private BigInteger position = SourceEvent.NONE;

  private DeleteMarker() {}

  private DeleteMarker(String version, boolean inherited, boolean recreated, ChangeOrder order) {
    this.version = version;
    this.inherited = inherited;
    this.recreated = recreated;
    partition = order.partition();
    time = order.time();
    position = order.position();
  }

  public static DeleteMarker parse(String text) {
    return StoredJson.read(text, DeleteMarker.class);
  }

  /** The marker after a delete that has its own version. */
  public static DeleteMarker of(String version, ChangeOrder order, @Nullable DeleteMarker last) {
    return last != null && last.version.compareTo(version) > 0
        ? last
        : new DeleteMarker(version, false, false, order);
  }

  /**
   * The marker after a delete that inherits its row's version, which is empty if there is no row.
   */
  public static DeleteMarker inheriting(
      String rowVersion, ChangeOrder order, @Nullable DeleteMarker last) {
    if (last == null) {
      return new DeleteMarker(rowVersion, true, false, order);
    }
    // The tombstone that follows a delete event has no source position, so keep the event's.
    ChangeOrder best = last.order().isInSource() && !order.isInSource() ? last.order() : order;
    boolean startedAgain = last.recreated && !rowVersion.isEmpty();
    return new DeleteMarker(
        startedAgain ? rowVersion : SortableVersion.max(rowVersion, last.version),
        true,
        false,
        best);
  }

  public String text() {
    return StoredJson.write(this);
  }

  public String version() {
    return version;
  }

  /**
   * Whether a record that has no version of its own is a replay of this delete or of an earlier
   * record.
   */
  public boolean covers(ChangeOrder record) {
    return inherited && record.isReplayOf(order());
  }

  /**
   * Returns the marker to keep after a write, or null if the write is older than the delete and
   * must be dropped.
   */
  public @Nullable DeleteMarker admit(
      String written, ChangeOrder order, @Nullable SourceEvent source) {
    // A stage can turn one record into both a delete and a write, so an equal order is not earlier.
    boolean before = order.isReplayOf(order()) && !order.equals(order());
    if (before && (inherited || written.equals(version))) {
      return null;
    } else if (recreated || !SortableVersion.isLower(written, version)) {
      return this;
    }
    boolean createsRow =
        source != null && (source.isSnapshotRow() || source.kind() == SourceEvent.Kind.CREATE);
    return inherited && createsRow && order.follows(order())
        ? new DeleteMarker(version, true, true, order())
        : null;
  }

  private ChangeOrder order() {
    return new ChangeOrder(partition, time, position);
  }
}
