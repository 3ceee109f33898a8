package io.tenon.connect.core.version;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of a key's last delete. It is never changed, and its fields are stored.
 *
 * <p>Where the version is a field of the row, a delete has none, and inherits the row's. A source
 * may then start the version again for a new row of the same key, as a counter of updates does. A
 * change event shows that by a create that follows the delete in the source.
 */
public final class DeleteMarker {
  /** As {@link SortableVersion} writes it. */
  private String version = SortableVersion.NONE;

  private boolean inherited;

  /** Whether a new row has started its version again. */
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

  /** The marker after a delete that takes the version of its row, which may be missing. */
  public static DeleteMarker inheriting(
      String rowVersion, ChangeOrder order, @Nullable DeleteMarker last) {
    if (last == null) {
      return new DeleteMarker(rowVersion, true, false, order);
    }
    // The tombstone that follows a delete event says less than the event did.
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

  /** Whether a record with no version of its own is this delete, or is from before it. */
  public boolean covers(ChangeOrder record) {
    return inherited && record.isReplayOf(order());
  }

  /** The marker after a write, or null if the write is older than the delete. */
  public @Nullable DeleteMarker admit(
      String written, ChangeOrder order, @Nullable SourceEvent source) {
    // A stage can make both a delete and a write of one record.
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
