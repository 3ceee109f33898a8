package io.tenon.connect.sql.topic;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.format.MessageFormat.Trait;
import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.logical.TopicFormat;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.script.ColumnDefinition;
import io.tenon.connect.sql.script.ColumnDefinition.Constraint;
import io.tenon.connect.sql.script.ScriptStatement;
import io.tenon.connect.sql.script.ScriptStatement.CreateRelation;
import io.tenon.connect.sql.tree.Identifier;
import io.tenon.connect.sql.tree.NodeLocation;
import io.tenon.connect.sql.type.DataType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * Gives a source in a registry's format the key columns and the value columns that its statement
 * leaves out. The result is a statement that lists all its columns, so planning needs no registry.
 */
public final class SourceInference {
  private final Function<SchemaRequest, String> schemas;
  private final boolean upperCase;

  /**
   * Creates it for one script.
   *
   * @param schemas gives a schema as {@link InferredType} writes it, or {@link
   *     SchemaRequest#NO_SCHEMA}
   */
  public SourceInference(Function<SchemaRequest, String> schemas, boolean upperCase) {
    this.schemas = schemas;
    this.upperCase = upperCase;
  }

  /** Returns any statement but that of a source as it is. Throws {@code SemanticException}. */
  public ScriptStatement complete(ScriptStatement statement) {
    return statement instanceof CreateRelation create
            && create.query() == null
            && create.kind() != ScriptStatement.RelationKind.VIEW
        ? create.with(columnsOf(create), create.properties())
        : statement;
  }

  private List<ColumnDefinition> columnsOf(CreateRelation create) {
    TopicProperties topic =
        WithClause.ofSource(create.name(), create.properties()).topic(null, true, null);
    boolean isTable = create.kind() == ScriptStatement.RelationKind.TABLE;
    Set<Constraint> listed = EnumSet.noneOf(Constraint.class);
    create.columns().forEach(column -> listed.add(column.constraint()));
    String value =
        listed.contains(Constraint.NONE)
            ? SchemaRequest.NO_SCHEMA
            : ask(create, topic, false, true);
    String key =
        listed.contains(Constraint.KEY) || listed.contains(Constraint.PRIMARY_KEY)
            ? SchemaRequest.NO_SCHEMA
            : ask(create, topic, true, isTable);
    // A table holds the rows of Debezium's events, and the fields of their keys are its key.
    Schema row =
        isTable && !value.isEmpty() ? Envelope.declaredRowSchema(parse(create, value)) : null;
    List<ColumnDefinition> columns = new ArrayList<>();
    if (!key.isEmpty()) {
      boolean isRow = row != null || !topic.keyFormat().has(Trait.BARE);
      columns.addAll(
          columns(create, key, isRow, "ROWKEY", isTable ? Constraint.PRIMARY_KEY : Constraint.KEY));
    }
    columns.addAll(create.columns());
    if (!value.isEmpty()) {
      Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      columns.forEach(column -> taken.add(column.name().value()));
      columns(
              create,
              row == null ? value : DeclaredTypes.notation(row),
              topic.wrapsValue(),
              "ROWVAL",
              Constraint.NONE)
          .stream()
          .filter(column -> !taken.contains(column.name().value()))
          .forEach(columns::add);
    }
    return columns;
  }

  private String ask(
      CreateRelation create, TopicProperties topic, boolean isKey, boolean isRequired) {
    TopicFormat format = isKey ? topic.key() : topic.value();
    return format.format().has(Trait.REGISTRY)
        ? schemas.apply(new SchemaRequest(create.name(), topic.name(), isKey, format, isRequired))
        : SchemaRequest.NO_SCHEMA;
  }

  /** Returns a column for each field of a row, or else one column of the whole type. */
  private List<ColumnDefinition> columns(
      CreateRelation create, String type, boolean isRow, String bareName, Constraint constraint) {
    NodeLocation location = create.name().location();
    Schema schema = parse(create, upperCase ? type.toUpperCase(Locale.ROOT) : type);
    boolean hasFields = isRow && schema.type() == Schema.Type.STRUCT;
    if (isRow && !hasFields && constraint == Constraint.NONE) {
      throw location.semanticError(
          "the registered schema of its values is "
              + DataType.of(schema).withArticle()
              + ", not a row; add WRAP_SINGLE_VALUE=false");
    }
    return (hasFields ? schema.fields() : List.of(new Field(bareName, 0, schema)))
        .stream()
            .map(
                field ->
                    new ColumnDefinition(
                        new Identifier(location, field.name(), true),
                        field.schema(),
                        constraint,
                        null))
            .toList();
  }

  private static Schema parse(CreateRelation create, String type) {
    try {
      return TypeNotation.parse(type, false).schema();
    } catch (IllegalArgumentException e) {
      throw create
          .name()
          .location()
          .semanticError("its registered schema gives no columns, so list them: " + e.getMessage());
    }
  }
}
