package io.tenon.connect.core.notation;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/**
 * Parses a type, such as {@code BIGINT}, or a list of columns, such as {@code id BIGINT KEY, tags
 * ARRAY<STRING>}. Keywords take any letter case, names keep theirs, and every type is optional.
 */
public final class TypeNotation {
  public static final int MAX_PRECISION = 1000;

  private TypeNotation() {}

  /**
   * If some columns are marked KEY, a key gets those columns and a value gets the others. Throws
   * {@link IllegalArgumentException} with the position of an error.
   */
  public static Declaration parse(String text, boolean isKey) {
    DeclarationsParser parser =
        new DeclarationsParser(
            new CommonTokenStream(new DeclarationsLexer(AbstractTypeParser.lexerInput(text))));
    parser.prepare(text);
    try {
      return startsWithColumn(parser)
          ? row(parser.columnList().columns().column(), isKey)
          : new Declaration(parser.bareType().type().schema, List.of());
    } catch (ParseCancellationException e) {
      throw parser.unexpected(
          ((RecognitionException) requireNonNull(e.getCause())).getOffendingToken());
    }
  }

  /** Chooses by two tokens, so that a wrong text is reported as the form that it resembles. */
  private static boolean startsWithColumn(DeclarationsParser parser) {
    String first = parser.textOf(parser.getTokenStream().LT(1));
    String second = parser.textOf(parser.getTokenStream().LT(2));
    return first.equals("(")
        || AbstractTypeParser.startsWithQuote(first)
        || AbstractTypeParser.isName(second)
        || second.equals(",");
  }

  private static Declaration row(List<DeclarationsParser.ColumnContext> columns, boolean isKey) {
    boolean marksKeys = columns.stream().anyMatch(column -> column.KEY() != null);
    SchemaBuilder row = SchemaBuilder.struct();
    for (DeclarationsParser.ColumnContext column : columns) {
      // A column of the record's headers is in neither its key nor its value.
      if (column.header == null && (!marksKeys || (column.KEY() != null) == isKey)) {
        row.field(column.fieldName().identifier, column.type().schema);
      }
    }
    if (row.fields().isEmpty()) {
      throw new IllegalArgumentException("every column is marked KEY, so the value has none");
    }
    Schema schema = row.build();
    return new Declaration(schema, schema.fields());
  }
}
