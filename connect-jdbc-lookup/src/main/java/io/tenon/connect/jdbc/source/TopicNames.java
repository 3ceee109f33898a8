package io.tenon.connect.jdbc.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.stage.TopicRoutes;
import io.tenon.connect.jdbc.source.config.TableSelection;
import io.tenon.connect.jdbc.source.table.TableId;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Gives each table a topic of its own. A topic is the prefix and the table's name. Where tables
 * would then share a topic, the name includes the schema, and if that is not enough, a checksum.
 *
 * <p>The choice is stored in the table's offset, so a table keeps its topic when a namesake appears
 * or goes.
 */
final class TopicNames {
  private static final int MAX_LENGTH = 249;
  private static final int CHECKSUM_LENGTH = 9;

  private final TableSelection selection;
  private final TopicRoutes routes;

  /** The selected tables by the topic of their bare name, and by that of their qualified name. */
  private final Map<String, Set<TableId>> claims = new HashMap<>();

  TopicNames(TableSelection selection, TopicRoutes routes, List<TableId> tables) {
    this.selection = selection;
    this.routes = routes;
    for (TableId table : tables) {
      for (String name : List.of(table.name(), table.qualified())) {
        claims.computeIfAbsent(claim(name), topic -> new LinkedHashSet<>()).add(table);
      }
    }
  }

  /** Whether a selected table in another schema has the same name. */
  boolean hasNamesake(TableId table) {
    return others(table.name(), table).stream()
        .anyMatch(other -> other.name().equals(table.name()));
  }

  /**
   * Returns the name that follows the prefix in the table's topic.
   *
   * @param stored gives the name in a table's offset, or null if no name is stored
   */
  String nameOf(TableId table, Function<TableId, @Nullable String> stored) {
    String kept = stored.apply(table);
    if (kept == null) {
      return table.isQuery() ? table.name() : unclaimedName(table, stored);
    }
    for (TableId other : others(kept, table)) {
      String theirs = stored.apply(other);
      if (theirs != null && claim(theirs).equals(claim(kept))) {
        throw new OptionException(
            selection.option(),
            (table + " and " + other + " have both been read into the topic " + topic(kept))
                + "; reset the offset of one, which is then read into a topic of its own");
      }
    }
    return kept;
  }

  /**
   * A name that Kafka would refuse is left as it is if the connector's routers mend it, since their
   * patterns were written for that name.
   */
  String topic(String name) {
    String topic = selection.topicPrefix() + name;
    if (Records.isTopicName(topic)) {
      return topic;
    }
    String routed = routes.of(topic);
    return routed != null && Records.isTopicName(routed) ? topic : escaped(topic);
  }

  private String unclaimedName(TableId table, Function<TableId, @Nullable String> stored) {
    for (String name : List.of(table.name(), table.qualified())) {
      String topic = topic(name);
      if (others(name, table).stream().noneMatch(other -> mayUse(other, name, stored.apply(other)))
          && !isListedTwice(name)
          && (Records.isTopicName(topic) || !topic.equals(escaped(topic)))) {
        return name;
      }
    }
    CRC32 checksum = new CRC32();
    checksum.update(String.join("\0", table.tableName().parts()).getBytes(UTF_8));
    String name = escaped(table.qualified());
    int room = Math.max(0, MAX_LENGTH - CHECKSUM_LENGTH - selection.topicPrefix().length());
    return name.substring(0, Math.min(room, name.length()))
        + "-"
        + HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  /** A table needs its qualified name only if its offset has it, or its bare name is contested. */
  private boolean mayUse(TableId table, String name, @Nullable String stored) {
    return claim(table.name()).equals(claim(name))
        || (stored != null && claim(stored).equals(claim(name)))
        || isListedTwice(table.name())
        || !others(table.name(), table).isEmpty();
  }

  /** A listed table that does not exist yet already counts as a namesake. */
  private boolean isListedTwice(String name) {
    return selection.whitelist().stream()
            .filter(listed -> listed.parts().size() > 1 && listed.table().equals(name))
            .map(listed -> listed.parts().get(listed.parts().size() - 2).toLowerCase(Locale.ROOT))
            .distinct()
            .count()
        > 1;
  }

  private List<TableId> others(String name, TableId table) {
    return claims.getOrDefault(claim(name), Set.of()).stream()
        .filter(other -> !other.qualified().equals(table.qualified()))
        .toList();
  }

  /** Kafka refuses two topics whose names differ only in dots and underscores. */
  private String claim(String name) {
    return topic(name).replace('.', '_');
  }

  /** A character outside ASCII keeps its code, so that names in other scripts stay distinct. */
  private static String escaped(String name) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c > Byte.MAX_VALUE) {
        text.append("_u").append(HexFormat.of().toHexDigits(c));
      } else {
        text.append(Character.isLetterOrDigit(c) || c == '.' || c == '-' ? c : '_');
      }
    }
    return text.toString();
  }
}
