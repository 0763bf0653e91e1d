"""Tables with the columns that each tool or public data set really has. The rows are made up."""
# ruff: noqa: E501 (a table's line is kept whole)

import json

import pytest

from earmark.formats import TableRefused

RAVEN = "Selection|View|Channel|Begin Time (s)|End Time (s)|Low Freq (Hz)|High Freq (Hz)"
BOX = "1|Spectrogram 1|1|3|6|100|900"
KALEIDOSCOPE = "INDIR,OUTDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,OUT FILE FS,OUT FILE ZC,DATE,TIME,HOUR"
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 20
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "calls"
        xmin = 0
        xmax = 20
        intervals: size = 2
        intervals [1]:
            xmin = 0
            xmax = 3
            text = ""
        intervals [2]:
            xmin = 3
            xmax = 20
            text = "a ""long"" hoot"
    item [2]:
        class = "TextTier"
        name = "clicks"
        xmin = 0
        xmax = 20
        points: size = 1
        points [1]:
            number = 4.5
            mark = "bat"
"""
LAYER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE sonic-visualiser>
<sv><data>
<model id="1" sampleRate="8000" type="sparse" dimensions="2" dataset="0" subtype="box" units="Hz"/>
<dataset id="0" dimensions="2"><point frame="24000" value="100" duration="24000" extent="800" label="owl"/>
</dataset></data></sv>
"""
CALL = {"start_time": 3, "end_time": 3.01, "low_freq": 4e4, "high_freq": 6e4, "class": "bat", "det_prob": 0.6}

# By tool: the format's name, the table with "|" for a tab, and what it says.
TABLES = {
    "Raven with measurements": (
        "raven",
        f"{RAVEN}|Delta Time (s)|Avg Power Density (dB FS/Hz)|Peak Freq (Hz)|Dur 90% (s)|Peak Time (s)|"
        f"Avg Entropy (bits)|Begin Date Time|Notes|Species\n{BOX}|3|-50.1|500|2.5|4.2|3.1|2026/5/1 04:00:03|far|owl",
        ["x 3-6 owl"],
    ),
    "Raven with a score": ("raven", f"{RAVEN}|Tags|Score\n{BOX}|owl|0.12", ["x 3-6 ~owl"]),
    "Koogu": (
        "raven",
        "Selection|Channel|Begin Time (s)|End Time (s)|Tags|Score|Begin File|File Offset (s)\n"
        "1|1|63|66|whale|0.9|y.wav|3",
        ["y.wav 3-6 ~whale"],
    ),
    "BirdNET for Raven": (
        "birdnet",
        f"{RAVEN}|Common Name|Species Code|Confidence|Begin Path|File Offset (s)\n"
        f"{BOX}|Tawny Owl|tawowl1|0.8|a/y.wav|3\n2|Spectrogram 1|1|60|63|0|15000|nocall|nocall|1.0|a/z.wav|0",
        ["a/y.wav 3-6 ~Tawny Owl", "a/z.wav"],
    ),
    "BirdNET for Raven, checked": (
        "birdnet",
        f"{RAVEN}|Common Name|Species Code|Confidence|Valid\n{BOX}|Wren|w|0.8|1\n{BOX}|Owl|o|0.3|0\n{BOX}|Jay|j|0.2|",
        ["x 3-6 Wren", "x 3-6 -Owl", "x 3-6 ~Jay"],
    ),
    "BirdNET CSV": (
        "birdnet",
        "Start (s),End (s),Scientific name,Common name,Confidence,File,lat,lon,week,overlap,sensitivity,"
        "min_conf,species_list,model\n3.0,6.0,Strix aluco,Tawny Owl,0.8,y.wav,-1,-1,-1,0.0,1.0,0.25,,V2.4.tflite",
        ["y.wav 3-6 ~Tawny Owl"],
    ),
    "BirdNET for R": (
        "birdnet",
        "filepath,start,end,scientific_name,common_name,confidence,lat,lon,week,overlap,sensitivity,min_conf,"
        "species_list,model\ny.wav,3.0,6.0,Strix aluco,Tawny Owl,0.8,52.5,13.4,18,0.0,1.0,0.1,None,V2.4.tflite",
        ["y.wav 3-6 ~Tawny Owl"],
    ),
    "BirdNET for Kaleidoscope": (
        "kaleidoscope",
        "INDIR,FOLDER,IN FILE,OFFSET,DURATION,scientific_name,common_name,confidence,lat,lon,week,overlap,"
        "sensitivity\n/data,pond,y.wav,3.0,3.0,Strix aluco,Tawny Owl,0.8,-1,-1,-1,0.0,1.0",
        ["pond/y.wav 3-6 ~Tawny Owl"],
    ),
    "BirdNET for Kaleidoscope, as matches": (
        "kaleidoscope",
        "INDIR,FOLDER,IN FILE,OFFSET,DURATION,scientific_name,TOP1MATCH,TOP1DIST\n"
        "/data,pond,y.wav,3.0,3.0,Strix aluco,Tawny Owl,0.8",
        ["pond/y.wav 3-6 ~Tawny Owl"],
    ),
    "BirdNET-Pi": (
        "csv",
        "Date;Time;Sci_Name;Com_Name;Confidence;Lat;Lon;Cutoff;Week;Sens;Overlap;File_Name\n"
        "2026-05-01;04:00:03;Strix aluco;Tawny Owl;0.8;51.5;-0.1;0.7;18;1.25;0.0;y.mp3",
        ["y.mp3 ~Tawny Owl"],
    ),
    "HawkEars": ("hawkears", "recording,name,start_time,end_time,score\ny,BADO,3,6,0.8", ["y 3-6 ~BADO"]),
    "Perch": ("perch", "filename, timestamp_s, label, logit\ny.wav,5.00,owl,-0.4", ["y.wav 5-10 ~owl"]),
    "Raven with no end": (
        "raven",
        "Selection|Begin Time (s)|Delta Time (s)|Begin File|File Offset (s)|Species\n1|63|3|y.wav|3|owl",
        ["y.wav 3-6 owl"],
    ),
    "Kaleidoscope's files": (
        "kaleidoscope",
        "FOLDER,IN FILE,DURATION,AUTO ID,MANUAL ID\na,y.wav,5,PIPPIP,\na,z.wav,5,PIPPIP,Noise",
        ["a/y.wav ~PIPPIP", "a/z.wav (none)"],
    ),
    "BirdCLEF's labelled soundscapes": (
        "csv",
        "filename,start,end,primary_label\ny.ogg,00:00:05,00:00:10,22961;owl",
        ["y.ogg 5-10 22961", "y.ogg 5-10 owl"],
    ),
    "BirdNET for Audacity": ("audacity", "3.0|6.0|Strix aluco, Tawny Owl|0.8", ["x 3-6 ~Tawny Owl"]),
    "BirdNET's Python package": (
        "csv",
        'input,start_time,end_time,species_name,confidence\n"/a/y.wav","00:00:03.00","00:00:06.00",'
        '"Strix aluco_Tawny Owl",0.8',
        ["/a/y.wav 3-6 ~Strix aluco_Tawny Owl"],
    ),
    "birdnetlib": (
        "birdnet",
        "common_name,scientific_name,start_time,end_time,confidence,label\n"
        "Tawny Owl,Strix aluco,3.0,6.0,0.8,Strix aluco_Tawny Owl",
        ["x 3-6 ~Strix aluco_Tawny Owl"],
    ),
    "Chirpity": (
        "chirpity",
        "File,Detection start,Detection end,Common name,Latin name,Confidence,Label,Comment,Call count,"
        "File offset,Start (s),Latitude,Longitude,Place\n"
        "y.wav,2026-05-01 04:00:03,2026-05-01 04:00:09,Barn Owl,Tyto alba,0.8,,,,00:00:03,3,52.1,0.1,Home\n"
        "y.wav,2026-05-01 04:00:12,2026-05-01 04:00:15,Redwing,T. iliacus,confirmed,Nocmig,,2,00:00:12,12,52.1,0.1,Home",
        ["y.wav 3-9 ~Barn Owl", "y.wav 12-15 Redwing"],
    ),
    "Perch Hoplite": (
        "hoplite",
        "idx,dataset_name,source_id,offset,label,logits\n1,pond,y.wav,5.0,owl,-1.5",
        ["y.wav 5-10 ~owl"],
    ),
    "Perch Hoplite with windows": (
        "hoplite",
        "idx,project,filename,window_start,window_end,label,logits\n1,pond,y.wav,5.0,10.0,owl,1.5",
        ["y.wav 5-10 ~owl"],
    ),
    "Kaleidoscope's ids": (
        "kaleidoscope",
        f"{KALEIDOSCOPE},AUTO ID*,PULSES,MATCHING,MATCH RATIO,MARGIN,ALTERNATE 1,N,Fc,Sc,Dur,Fmax,Fmin,MANUAL ID\n"
        + "\n".join(
            f"E:\\in,E:\\out,pond,y.wav,0,{at},3,o.wav,,2026-05-01,22:00:03,22,{auto},9,8,0.89,0.4,,9,45.1,3.2,5.1,60,44,{manual}"
            for at, auto, manual in (
                (0, "PIPPIP", ""),
                (3, "PIPPIP", "PIPPYG"),
                (6, "NoID", ""),
                (9, "PIPPIP", "Noise"),
            )
        ),
        ["pond/y.wav 0-3 ~PIPPIP", "pond/y.wav 3-6 PIPPYG", "pond/y.wav 6-9", "pond/y.wav 9-12 (none)"],
    ),
    "Kaleidoscope's clusters": (
        "kaleidoscope",
        "INDIR,FOLDER,IN FILE*,CHANNEL,OFFSET,DURATION,Fmin,Fmean,Fmax,DATE,TIME,HOUR,TOP1MATCH*,TOP1DIST,"
        "TOP2MATCH,TOP2DIST,VOCALIZATIONS,MANUAL ID\n"
        "E:\\in,,y.wav,0,3,3,100,500,900,2026-05-01,04:00:03,4,owl,0.3,fox,0.9,1,",
        ["y.wav 3-6 ~owl"],
    ),
    "batdetect2's CSV": (
        "batdetect2",
        "id,det_prob,start_time,end_time,high_freq,low_freq,class,class_prob\n0,0.6,3,3.01,60000,40000,bat,0.5",
        ["x 3-3.01 ~bat"],
    ),
    "batdetect2's JSON": (
        "batdetect2",
        json.dumps({"id": "y.wav", "annotated": False, "time_exp": 1, "annotation": [CALL]}),
        ["y.wav 3-3.01 ~bat"],
    ),
    "batdetect2's annotations": (
        "batdetect2",
        json.dumps([{"id": "y.wav", "annotated": True, "time_exp": 1, "annotation": [CALL]}]),
        ["y.wav 3-3.01 bat"],
    ),
    "warbleR": (
        "warbler",
        '"","sound.files","channel","selec","start","end","bottom.freq","top.freq","sel.comment","species"\n'
        '"1","y.wav",1,1,3,6,0.1,0.9,NA,"owl"',
        ["y.wav 3-6 owl"],
    ),
    "PAMlab": (
        "pamlab",
        "fieldkey:|Soundfile|Channel|Sampling freq (Hz)|Latitude (deg)|Longitude (deg)|Recorder ID|Recorder depth|"
        "Start date and time (UTC)|Annotation date and time (local)|Recorder type|Deployment|Station|Operator|"
        "Left time (sec)|Right time (sec)|Top freq (Hz)|Bottom freq (Hz)|Species|Call type|rms SPL|SEL||\n"
        "an:|y.wav|1|8000|44.1|-60.2|217|80|2026-05-01 04:00:00.000|2026-06-01 10:00:00.000|AMAR|d1|S1|AB|3|6|900|100|"
        "RW|U|100.2|103.1|Help Not Requested|",
        ["y.wav 3-6 RW"],
    ),
    "Praat": ("praat", TEXTGRID, ['x 3-20 a "long" hoot', "x 4.5-4.5 bat"]),
    "Praat's table": ("praat", "tmin|tier|text|tmax\n3.000000|calls|owl|6.000000", ["x 3-6 owl"]),
    "Sonic Visualiser's layer": ("sonic-visualiser", LAYER, ["x 3-6 owl"]),
    "Sonic Visualiser's regions": ("sonic-visualiser", "3.0,0,3.0,owl", ["x 3-6 owl"]),
    "Sonic Visualiser's instants": ("sonic-visualiser", "3.5,owl", ["x 3.5-3.5 owl"]),
    "Sonic Visualiser with a header": (
        "sonic-visualiser",
        "TIME,VALUE,DURATION,LABEL\n3,0,3,owl",
        ["x 3-6 owl"],
    ),
    "AudioSet's strong labels": (
        "audioset",
        "segment_id|start_time_seconds|end_time_seconds|label\nb0RFKhbpFJA_30000|3.000|6.000|/m/03m9d0z",
        ["b0RFKhbpFJA_30000 3-6 /m/03m9d0z"],
    ),
    "AudioSet's frames": (
        "audioset",
        "segment_id|start_time_seconds|end_time_seconds|label|present\ny_0|0.96|1.92|/m/0a|PRESENT\n"
        "y_0|0.96|1.92|/m/0b|NOT_PRESENT",
        ["y_0 0.96-1.92 /m/0a", "y_0 0.96-1.92 -/m/0b"],
    ),
    "SONYC-UST": (
        "sonyc-ust",
        "split,sensor_id,audio_filename,annotator_id,borough,block,latitude,longitude,year,week,day,hour,"
        "1-1_small-sounding-engine_presence,1-1_small-sounding-engine_proximity,1_engine_presence,8_dog_presence\n"
        "train,3,y.wav,7,1,547,40.7,-73.9,2019,20,3,14,-1,-1,0,1",
        ["y.wav dog -engine"],
    ),
    "BirdCLEF's soundscapes": (
        "birdclef",
        "row_id,site,audio_id,seconds,birds\n7019_COR_5,COR,7019,5,nocall\n7019_COR_10,COR,7019,10,owl jay",
        ["7019 0-5 (none)", "7019 5-10 owl", "7019 5-10 jay"],
    ),
    "BirdCLEF's recordings": (
        "birdclef",
        "primary_label,secondary_labels,type,latitude,longitude,scientific_name,common_name,author,license,"
        "rating,url,filename\nowl,\"['jay', 'tit']\",['song'],4.3,38.2,S. aluco,Tawny Owl,A,CC,4.5,u,owl/y.ogg\n"
        "jay,[],['call'],4.3,38.2,G. glandarius,Jay,A,CC,0.5,u,jay/z.ogg",
        ["owl/y.ogg owl", "owl/y.ogg jay", "owl/y.ogg tit", "jay/z.ogg jay"],
    ),
    "BirdCLEF's columns of scores": (
        "birdclef",
        "row_id,owl,jay\ny_10,0.25,0.5",
        ["y 5-10 ~jay", "y 5-10 ~owl"],
    ),
    "Cornell's soundscapes": (
        "csv",
        "Filename,Start Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Species eBird Code\ny.flac,3,6,100,900,owl",
        ["y.flac 3-6 owl"],
    ),
    "DCASE's few-shot classes": (
        "dcase",
        "Audiofilename,Starttime,Endtime,AGGM,GRN\ny.wav,3,6,POS,NEG\ny.wav,7,8,UNK,UNK",
        ["y.wav 3-6 AGGM -GRN", "y.wav 7-8 ?AGGM ?GRN"],
    ),
    "DCASE's weak labels": (
        "dcase",
        "filename|event_labels\ny.wav|Dog,Speech",
        ["y.wav Dog", "y.wav Speech"],
    ),
    "TUT's events": ("dcase", "y.wav|3|6|car", ["y.wav 3-6 car"]),
    "AnuraSet": (
        "anuraset",
        "sample_name,fname,min_t,max_t,site,date,species_number,subset,BOAFAB,DENMIN\n"
        "S0.wav,y,3,6,INCT4,2019-10-05,1,train,1,0",
        ["y 3-6 BOAFAB -DENMIN"],
    ),
    "Rainforest Connection": (
        "csv",
        "recording_id,species_id,songtype_id,t_min,f_min,t_max,f_max\ny,14,1,3,100,6,900",
        ["y 3-6 14"],
    ),
    "OpenSoundscape's labels": (
        "csv",
        "file,start_time,end_time,owl,jay\ny.wav,3.0,6.0,True,False",
        ["y.wav 3-6 owl -jay"],
    ),
    "OpenSoundscape's scores": (
        "csv",
        "file,start_time,end_time,owl,jay\ny.wav,3.0,6.0,-2.5,4.25",
        ["y.wav 3-6 ~jay", "y.wav 3-6 ~owl"],
    ),
    "ESC-50": (
        "esc-50",
        "filename,fold,target,category,esc10,src_file,take\ny.wav,1,0,dog,True,1,A",
        ["y.wav dog"],
    ),
    "UrbanSound8K": (
        "urbansound8k",
        "slice_file_name,fsID,start,end,salience,fold,classID,class\ny.wav,1,58.5,62.5,1,5,3,dog",
        ["y.wav dog"],
    ),
    "FSD50K": (
        "csv",
        'fname,labels,mids,split\n64760,"Guitar,Music","/m/0a,/m/0b",train',
        ["64760 Guitar", "64760 Music"],
    ),
    "Bird Audio Detection": (
        "csv",
        "itemid,datasetid,hasbird\n55,ff,0\n87,ff,1",
        ["55 -hasbird", "87 hasbird"],
    ),
}


@pytest.mark.parametrize("tool", TABLES)
def test_a_tools_table_is_read_with_no_options(read, said, tool):
    format, text, wanted = TABLES[tool]
    table = read(text.replace("|", "\t") + "\n", "x.txt")
    assert (said(table), table.format) == (wanted, format)


@pytest.mark.parametrize(
    "tool", ["Raven with a score", "warbleR", "PAMlab", "Sonic Visualiser's layer", "Rainforest Connection"]
)
def test_a_band_is_read_in_hertz(read, tool):
    (event,) = read(TABLES[tool][1].replace("|", "\t")).events
    assert (event.low_hz, event.high_hz) == (100, 900)


def test_birdnets_last_window_does_not_run_on_into_the_next_file(read):
    header = "Selection,Begin Time (s),End Time (s),Common Name,Confidence,Begin Path,File Offset (s)"
    table = read(f"{header}\n1,60,63,Owl,0.8,y.wav,60\n2,64,67,Owl,0.8,z.wav,3")
    assert [event.next_file for event in table.events] == [None, None]


@pytest.mark.parametrize(
    "moments",
    [
        "01/05/2026 23:59:57,02/05/2026 00:00:03",
        "5/1/2026 12:59:57 PM,5/1/2026 1:00:03 PM",
        "46143.1667013889,46143.1667708333",
    ],
)
def test_chirpitys_rows_keep_their_length_after_a_spreadsheet(read, said, moments):
    table = read(
        f"File,Detection start,Detection end,Common name,Confidence,File offset\ny,{moments},Owl,0.8,3"
    )
    assert said(table) == ["y 3-9 ~Owl"]


def test_few_shot_queries_need_the_name_of_their_class(read, said):
    text = "Audiofilename,Starttime,Endtime,Q\ny.wav,1,2,POS\ny.wav,3,4,UNK\ny.wav,5,6,NEG"
    assert said(read(text, label="owl")) == ["y.wav 1-2 owl", "y.wav 3-4 ?owl", "y.wav 5-6 -owl"]
    with pytest.raises(TableRefused, match="--label CLASS"):
        read(text)


def task(*results, audio="x.wav", **more):
    return {
        "data": {"audio": audio},
        "annotations": [{"result": [{"value": each} for each in results]}],
        **more,
    }


def test_label_studio_reads_taxonomies_and_verdicts_on_regions(read, said):
    tasks = [
        task({"start": 1, "end": 2, "taxonomy": [["bird", "owl"], ["fox"]]}),
        task({"start": 3, "end": 4, "labels": ["owl"]}, {"start": 3, "end": 4, "choices": ["Incorrect"]}),
        task({"start": 5, "end": 6, "ranker": {}}),
    ]
    *events, problem = said(read(json.dumps(tasks)))
    assert events == ["x.wav 1-2 owl", "x.wav 1-2 fox", "x.wav 3-4 -owl", "x.wav"]
    assert "does not read its answer" in problem
