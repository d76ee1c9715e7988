use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, DictionaryArray, Float32Array, Float64Array, Int32Array, RecordBatch, RecordBatchIterator, StringArray,
    UInt64Array,
};
use arrow_schema::DataType;
use corrclust_app::{Dataset, Options};
use corrclust_io::{Input, Result, Table, TableFormat, read_clusters, write_clusters};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::{Folder, assert_reads, defaults, read, show};

fn table(left: ArrayRef, right: ArrayRef) -> RecordBatch {
    let weights: ArrayRef = Arc::new(Float32Array::from(vec![1.5, -2.0]));
    let notes: ArrayRef = Arc::new(StringArray::from(vec![None, Some("x")]));
    RecordBatch::try_from_iter([("weight", weights), ("note", notes), ("id_r", right), ("id_l", left)]).unwrap()
}

fn integers() -> RecordBatch {
    table(Arc::new(Int32Array::from(vec![-2, 10])), Arc::new(Int32Array::from(vec![10, 9])))
}

fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn stream(batch: RecordBatch, options: &Options) -> Result<Dataset> {
    let schema = batch.schema();
    corrclust_app::read(Input::Arrow(Box::new(RecordBatchIterator::new([Ok(batch)], schema))), options)
}

#[test]
fn ids_keep_their_type_through_parquet() {
    let texts = |a, b| Arc::new(DictionaryArray::<Int8Type>::from_iter([a, b]));
    let large = |a, b| Arc::new(UInt64Array::from(vec![a, b]));
    let floats = |a, b| Arc::new(Float64Array::from(vec![a, b]));
    let cases = [
        (integers(), ["-2", "9", "10"], DataType::Int32),
        (table(texts("07", "x"), texts("x", "7")), ["07", "7", "x"], DataType::Utf8),
        (table(large(1, u64::MAX - 1), large(u64::MAX - 1, 2)), ["1", "2", "18446744073709551614"], DataType::UInt64),
        (table(floats(1.0, 3.0), floats(3.0, 2.0)), ["1", "2", "3"], DataType::Float64),
    ];
    for (batch, [a, b, c], data_type) in cases {
        let expected = format!("{a} {b} {c} | {a}-{c}:1.5 {b}-{c}:-2 | 0");
        assert_reads(parquet(&batch), &defaults(), &expected);
        let dataset = stream(batch, &defaults()).unwrap();
        assert_eq!(show(&dataset), expected);

        let mut written = Vec::new();
        write_clusters(&mut written, TableFormat::Parquet, &dataset.ids, &[0, 1, 0]).unwrap();
        let reader = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(written.clone())).unwrap();
        assert!(reader.schema().fields().iter().all(|field| *field.data_type() == data_type));
        assert_eq!(read_clusters(&Folder::new().table("clusters", written), &dataset.ids).unwrap().labels, [0, 1, 0]);
    }
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = Folder::new();
    folder.file("_SUCCESS", "");
    folder.file("part-0.parquet", parquet(&integers().slice(0, 1)));
    folder.file("part-1.parquet", parquet(&integers().slice(1, 1)));
    folder.file("part-2.parquet", parquet(&integers().slice(0, 0)));
    let dataset = corrclust_app::read(Input::File(folder.0.path()), &defaults()).unwrap();
    assert_eq!(show(&dataset), "-2 9 10 | -2-10:1.5 9-10:-2 | 0");
}

#[test]
fn faults_name_their_row() {
    let batch = table(Arc::new(Int32Array::from(vec![Some(1), None])), Arc::new(Int32Array::from(vec![2, 3])));
    assert_eq!(stream(batch, &defaults()).unwrap_err().to_string(), "row 2: an id is missing");
    let vertices = RecordBatch::try_from_iter([("id", Arc::new(StringArray::from(vec!["07"])) as ArrayRef)]).unwrap();
    let error = stream(integers(), &Options { vertices: Some(Table::Arrow(vec![vertices])), ..defaults() });
    assert!(error.unwrap_err().to_string().contains("\"07\" is not one"));
}

#[test]
fn damaged_parquet_is_an_error_not_a_panic() {
    let whole = parquet(&integers());
    assert!(read(&whole[..whole.len() - 1], &defaults()).is_err());
    let damage = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let damaged = (0..whole.len()).flat_map(|at| [0, 0x7f, 0xff].map(|byte| damage(at, byte)));
    assert!(damaged.filter(|bytes| read(bytes, &defaults()).is_err()).count() > whole.len());
}

#[test]
fn arrays_follow_the_same_logic_as_files() {
    let pairs = |left, weights, vertices| {
        let dataset = corrclust_app::read(Input::Pairs { left, right: &[2, 0], weights, vertices }, &defaults());
        dataset.map_or_else(|error| error.to_string(), |dataset| show(&dataset))
    };
    assert_eq!(pairs(&[0, 2], Some(&[-1.0, -2.0]), Some(4)), "0 1 2 3 | 0-2:-1.5 | 0");
    assert_eq!(pairs(&[1 << 40, -5], None, None), "-5 0 2 1099511627776 | -5-0:1 2-1099511627776:1 | -1");
    assert_eq!(pairs(&[0, 3], None, Some(3)), "row 2: vertex 3 is out of range: there are 3");
    assert_eq!(pairs(&[0, 1], Some(&[1.0, 2.0]), None), "0 1 2 | 0-1:2 0-2:1 | 0");

    let values = [1.0, 0.75, f64::NAN, 0.75, 1.0, 0.25, f64::NAN, 0.25, 1.0];
    let options = Options { threshold: Some(0.5), ..defaults() };
    let dataset = corrclust_app::read(Input::Matrix { values: &values, size: 3 }, &options).unwrap();
    assert_eq!(show(&dataset), "0 1 2 | 0-1:0.25 1-2:-0.25 | 0");
}

#[test]
fn one_large_row_group_is_shared_among_threads() {
    const ROWS: i32 = 300_000;
    let ends = |step: i32| Arc::new(Int32Array::from_iter_values((0..ROWS).map(|row| 3 * row + step))) as ArrayRef;
    let bytes = parquet(&RecordBatch::try_from_iter([("u", ends(0)), ("v", ends(1))]).unwrap());
    let options = corrclust_io::ReadOptions { threads: 3, ..Default::default() };
    let listing = corrclust_io::read(Input::Bytes(&bytes), &options).unwrap();
    assert!(listing.pairs.iter().map(|pair| (pair.u, pair.v)).eq((0..ROWS as u32).map(|row| (2 * row, 2 * row + 1))));
    assert_eq!(listing.ids.name(2 * ROWS as u32 - 1), (3 * ROWS - 2).to_string());
}
