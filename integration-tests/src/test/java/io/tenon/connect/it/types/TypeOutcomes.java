package io.tenon.connect.it.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.types.SourceValues.SourceValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a target makes of a source's values on one route, from a file under {@code types/}. Each
 * line is {@code column | type | outcome | outcome ...}, with the outcomes in the order of the
 * source's values.
 *
 * <ul>
 *   <li>The column may be followed by the routes for which the line holds, as in {@code day
 *       typed,avro}. {@code debezium} and {@code jdbc} name several routes. A later line replaces
 *       an earlier one, and the column {@code *} gives the type of every column that has no line.
 *   <li>The type is the target column's, or {@code same} for the source's, or {@code auto} for a
 *       column that the sink adds, or {@code auto:type} to check which type the sink gives it.
 *   <li>An outcome is the stored value's text, or {@code =} for the text that the source prints, or
 *       {@code refused: words} for a bad record whose error has those words. A missing outcome is
 *       {@code =}. {@code a >> b} gives one outcome for the snapshot and another for streaming.
 *   <li>A text that ends with a space is written in double quotes.
 * </ul>
 */
final class TypeOutcomes {
  static final String AUTO = "auto";
  static final String REFUSED = "refused: ";

  private final SourceValues source;
  private final Map<String, List<String>> lines = new HashMap<>();

  TypeOutcomes(String file, SourceValues source, TypeRoute route) {
    this.source = source;
    for (List<String> line : SourceValues.lines(file)) {
      List<String> names = List.of(line.get(0).split("[ ,]+"));
      assertThat(names.get(0))
          .as("a column in " + file)
          .matches(name -> name.equals("*") || source.types.containsKey(name));
      if (names.size() == 1 || names.stream().skip(1).anyMatch(route::isNamed)) {
        lines.put(names.get(0), line);
      }
    }
  }

  String type(String column) {
    String type = lines.getOrDefault(column, lines.get("*")).get(1);
    return type.equals("same") ? source.types.get(column) : type;
  }

  String outcome(SourceValue value, boolean streamed, String inSource) {
    List<String> line = lines.getOrDefault(value.column(), List.of());
    String cell = value.index() + 2 < line.size() ? line.get(value.index() + 2) : "=";
    String[] both = cell.split(" >> ", 2);
    String outcome = both[streamed ? both.length - 1 : 0];
    return outcome.equals("=") ? inSource : outcome.replaceFirst("^\"(.* )\"$", "$1");
  }
}
