package io.tenon.connect.core.sink.transactional;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.VersionField;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.version.ChangeOrder;
import io.tenon.connect.core.version.DeleteMarker;
import io.tenon.connect.core.version.SortableVersion;
import io.tenon.connect.core.version.StoredJson;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Drops a transaction's changes to one table that are older than a delete of their key. It looks at
 * the stored delete markers and at the transaction's own deletes, and gathers the markers that the
 * transaction must store.
 */
final class DeleteFilter {
  private final TargetTable target;
  private final String versionField;
  private final List<TableChange> changes;
  private final DeleteMarkerStore.Summary summary;

  // These are by key, as of the change that is being checked.
  private final Map<Object, DeleteMarker> markers = new HashMap<>();
  private final Map<Object, String> rowVersions = new HashMap<>();

  private final Set<Object> marked = new HashSet<>();

  /**
   * Reads the markers and versions that the changes need. The changes must then be passed to {@link
   * #admits} in this order.
   */
  DeleteFilter(List<TableChange> changes, String versionField, DeleteMarkerStore store) {
    this.target = changes.get(0).target();
    this.versionField = versionField;
    this.changes = changes;
    summary = store.summary(target.table());
    if (summary.revision() > 0) {
      readMarkers(store);
    }
    readRowVersions(store);
  }

  /** Returns false if the change is older than a delete of its key. */
  boolean admits(TableChange change) {
    Object key = requireNonNull(change.key());
    DeleteMarker last = markers.get(key);
    if (change.kind() == StatementBatch.Kind.DELETE) {
      return admitsDelete(change, key, last);
    } else if (last != null) {
      DeleteMarker next =
          last.admit(
              SortableVersion.of(change.version()), orderOf(change), change.record().source());
      if (next == null) {
        return false;
      }
      mark(key, last, next);
    }
    rowVersions.computeIfPresent(
        key, (same, row) -> SortableVersion.max(row, SortableVersion.of(change.version())));
    return true;
  }

  VersionUpdate.Deletes update() {
    Map<String, String> states = new TreeMap<>();
    String highest = SortableVersion.NONE;
    for (Object key : marked) {
      DeleteMarker marker = requireNonNull(markers.get(key));
      states.put(idOf(key), marker.text());
      highest = SortableVersion.max(highest, marker.version());
    }
    return new VersionUpdate.Deletes(
        target.table(),
        summary,
        () -> changes.stream().map(TableChange::key).distinct().map(this::idOf).toList(),
        states,
        highest);
  }

  private boolean admitsDelete(TableChange delete, Object key, @Nullable DeleteMarker last) {
    ChangeOrder order = orderOf(delete);
    if (delete.version() != null) {
      mark(key, last, DeleteMarker.of(SortableVersion.of(delete.version()), order, last));
      return true;
    } else if (last != null && last.covers(order)) {
      return false;
    }
    String row = requireNonNull(rowVersions.put(key, SortableVersion.NONE));
    mark(
        key,
        last,
        DeleteMarker.inheriting(SortableVersion.max(row, formerVersion(delete)), order, last));
    return true;
  }

  private void mark(Object key, @Nullable DeleteMarker last, DeleteMarker next) {
    if (!next.equals(last)) {
      markers.put(key, next);
      marked.add(key);
    }
  }

  /** Versions mostly rise, so most changes are newer than every marker and need no lookup. */
  private void readMarkers(DeleteMarkerStore store) {
    boolean inherited = !VersionField.isOutsideRow(versionField);
    Map<String, Object> keys = new HashMap<>();
    Set<Object> wanted = new HashSet<>();
    for (TableChange change : changes) {
      Object key = requireNonNull(change.key());
      if ((inherited || SortableVersion.of(change.version()).compareTo(summary.highest()) <= 0)
          && wanted.add(key)) {
        keys.put(idOf(key), key);
      }
    }
    if (!keys.isEmpty()) {
      store
          .markers(target.table(), keys.keySet())
          .forEach((id, state) -> markers.put(keys.get(id), DeleteMarker.parse(state)));
    }
  }

  private void readRowVersions(DeleteMarkerStore store) {
    Map<Object, Object[]> deleted = new LinkedHashMap<>();
    for (TableChange change : changes) {
      if (change.kind() == StatementBatch.Kind.DELETE && change.version() == null) {
        @Nullable Object[] row = change.row();
        deleted.put(change.key(), target.key().stream().map(column -> row[column]).toArray());
      }
    }
    if (!deleted.isEmpty()) {
      List<@Nullable Object> stored =
          store.storedValues(
              target.table(),
              target.key(),
              target.mergeSpec().version(),
              List.copyOf(deleted.values()));
      int index = 0;
      for (Object key : deleted.keySet()) {
        rowVersions.put(key, SortableVersion.of(stored.get(index++)));
      }
    }
  }

  /** A delete event's {@code before} may have a version whose record has not arrived yet. */
  private String formerVersion(TableChange delete) {
    SchemaAndValue former = delete.record().formerVersion();
    if (former == null) {
      return SortableVersion.NONE;
    }
    try {
      return SortableVersion.of(target.versionColumn().coerce(former));
    } catch (BadRecordException notAVersion) {
      return SortableVersion.NONE;
    }
  }

  private static ChangeOrder orderOf(TableChange change) {
    BufferedRecord record = change.record();
    return ChangeOrder.of(
        record.source(), record.route.source().toString(), record.timestamp, record.offset);
  }

  /** The versions of another {@code version.field} would not be comparable. */
  private String idOf(@Nullable Object key) {
    return StoredJson.idOf(
        (VersionField.isLogPosition(versionField) ? "source" : versionField) + " " + textOf(key));
  }

  private static String textOf(@Nullable Object key) {
    if (key instanceof List<?> parts) {
      return parts.stream()
          .map(DeleteFilter::textOf)
          .map(part -> part.length() + ":" + part)
          .collect(joining());
    }
    if (key instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return HexFormat.of().formatHex(bytes);
    }
    return String.valueOf(key);
  }
}
