package io.tenon.connect.jdbc.source.config;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.table.TableName;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * How rows become records and tombstones.
 *
 * @param softDeleteValues the values that mark a row as deleted, in lower case
 * @param reconcileMs the interval between scans for deleted keys, or 0 for no scans
 * @param keysTable the name of the table of known keys, which needs no quoting
 */
public record RecordOptions(
    ColumnSelection keys,
    KeyForm keyForm,
    String softDeleteColumn,
    List<String> softDeleteValues,
    long reconcileMs,
    long maxKeys,
    KeyStore keyStore,
    String keysTable,
    ColumnTypeOptions columnTypes) {
  public static final String KEYS = "key.columns";
  public static final String KEY_FORM = "key.form";
  public static final String DELETED = "soft.delete.column";
  public static final String DELETED_VALUES = "soft.delete.values";
  public static final String RECONCILE = "reconcile.interval.ms";
  public static final String MAX_KEYS = "reconcile.max.keys";
  public static final String KEY_STORE = "reconcile.keys.store";
  public static final String KEYS_TABLE = "reconcile.keys.table";
  static final String DEFAULT_KEYS_TABLE = "tenon_source_keys";
  private static final String KEY_MAPPING = "key.columns.mapping";

  public enum KeyForm {
    STRUCT,
    VALUE,
    NONE
  }

  public enum KeyStore {
    TABLE,
    MEMORY
  }

  static void define(ConfigDef definition) {
    OptionGroup group =
        new OptionGroup(definition, "Records")
            .optional(
                KEYS,
                ConfigDef.Type.LIST,
                "",
                "The columns of a record's key. By default the primary key; with none, the key is"
                    + " null.")
            .optional(
                KEY_MAPPING,
                ConfigDef.Type.LIST,
                "",
                "In place of that, `pattern:[column|column]` for the tables that each regular"
                    + " expression matches.")
            .choice(
                KEY_FORM,
                KeyForm.class,
                KeyForm.STRUCT,
                "Whether the key is a Struct, the bare value of its one column, or null.")
            .optional(
                DELETED,
                ConfigDef.Type.STRING,
                "",
                "A row becomes a tombstone if this column holds true, a number other than 0, or any"
                    + " date or time.")
            .optional(
                DELETED_VALUES,
                ConfigDef.Type.LIST,
                "",
                "In place of that rule, the values that mean deleted, in any letter case. A text"
                    + " column needs them.")
            .optional(
                RECONCILE,
                ConfigDef.Type.LONG,
                0L,
                ConfigDef.Range.between(0, Integer.MAX_VALUE),
                "How often all keys are read, to send tombstones for those that have gone. 0 is"
                    + " never.")
            .optional(
                MAX_KEYS,
                ConfigDef.Type.LONG,
                1_000_000L,
                ConfigDef.Range.atLeast(1),
                "The most keys that a task holds in memory for that. With more, it fails.")
            .choice(
                KEY_STORE,
                KeyStore.class,
                KeyStore.TABLE,
                "Where those keys outlast a task. With `memory` nothing is written to the database,"
                    + " and a row that is deleted around a restart gets no tombstone.")
            .optional(
                KEYS_TABLE,
                ConfigDef.Type.STRING,
                DEFAULT_KEYS_TABLE,
                OptionGroup.parsedBy(TableName::requirePlain),
                "That table, in the source's database, perhaps after a schema. Connectors can share"
                    + " it.")
            .shownWith(KEY_STORE, List.of("table"), KEYS_TABLE);
    ColumnTypeOptions.define(group);
  }

  static RecordOptions of(AbstractConfig config) {
    RecordOptions options =
        new RecordOptions(
            ColumnSelection.of(config, KEYS, KEY_MAPPING),
            OptionGroup.chosen(config, KEY_FORM, KeyForm.class),
            config.getString(DELETED),
            SourceOptions.items(config, DELETED_VALUES, value -> value.toLowerCase(Locale.ROOT)),
            config.getLong(RECONCILE),
            config.getLong(MAX_KEYS),
            OptionGroup.chosen(config, KEY_STORE, KeyStore.class),
            config.getString(KEYS_TABLE),
            ColumnTypeOptions.of(config));
    if (options.keyForm == KeyForm.NONE && (options.deletes() || !options.keys.isEmpty())) {
      throw new OptionException(
          KEY_FORM, "with none there can be no " + KEYS + ", and no tombstones");
    } else if (options.softDeleteColumn.isEmpty() && !options.softDeleteValues.isEmpty()) {
      throw new OptionException(DELETED, "it is missing, so " + DELETED_VALUES + " has no effect");
    }
    return options;
  }

  public boolean storesKeys() {
    return reconcileMs > 0 && keyStore == KeyStore.TABLE;
  }

  boolean deletes() {
    return !softDeleteColumn.isEmpty() || reconcileMs > 0;
  }
}
