package io.tenon.connect.jdbc.source.config;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.jdbc.source.table.SourceTable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;

/**
 * Columns that the user names with one of two options: a plain list for all tables, or a mapping
 * from table patterns to lists.
 */
public record ColumnSelection(
    String plainOption, List<String> plain, String mappingOption, List<Mapping> mappings) {
  private static final Pattern ENTRY = Pattern.compile("(.+):\\s*(?:\\[(.+)]|([^\\[\\]]+))");

  public record Mapping(Pattern tables, List<String> columns) {}

  static ColumnSelection of(AbstractConfig config, String plainOption, String mappingOption) {
    ColumnSelection selection =
        new ColumnSelection(
            plainOption,
            SourceOptions.items(config, plainOption),
            mappingOption,
            SourceOptions.items(config, mappingOption, ColumnSelection::mapping));
    if (!selection.plain.isEmpty() && !selection.mappings.isEmpty()) {
      throw new OptionException(mappingOption, "it cannot stand beside " + plainOption);
    }
    return selection;
  }

  public boolean isEmpty() {
    return plain.isEmpty() && mappings.isEmpty();
  }

  /** The name of whichever option is in use. */
  public String option() {
    return mappings.isEmpty() ? plainOption : mappingOption;
  }

  /** The indexes of the selected columns in the table. Empty if no pattern matches the table. */
  public List<Integer> in(SourceTable table) {
    List<Mapping> matching =
        mappings.stream().filter(mapping -> table.id().matches(mapping.tables)).toList();
    if (matching.size() > 1) {
      throw new OptionException(
          mappingOption,
          table + " matches both " + matching.get(0).tables + " and " + matching.get(1).tables);
    }
    return (matching.isEmpty() ? plain : matching.get(0).columns)
        .stream().map(name -> table.requireColumn(name, option())).distinct().toList();
  }

  private static Mapping mapping(String entry) {
    Matcher parts = ENTRY.matcher(entry);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "expected pattern:column or pattern:[column|column], found " + entry);
    }
    return new Mapping(
        TableSelection.pattern(parts.group(1).strip()),
        QuotedText.items(requireNonNullElse(parts.group(2), parts.group(3)), '|'));
  }
}
