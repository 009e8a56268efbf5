graph [
  nx_embed_builder "k_mst_graph"
  nx_embed_k 2
  nx_embed_automatic 0
  nx_embed_metric "euclidean"
  nx_embed_checksum "0x12aac47c5b55ce0"
  nx_embed_format 2
  node [
    id 0
    label "0"
  ]
  node [
    id 1
    label "1"
  ]
  node [
    id 2
    label "2"
  ]
  node [
    id 3
    label "3"
  ]
  node [
    id 4
    label "4"
  ]
  node [
    id 5
    label "5"
  ]
  node [
    id 6
    label "6"
  ]
  node [
    id 7
    label "7"
  ]
  node [
    id 8
    label "8"
  ]
  node [
    id 9
    label "9"
  ]
  node [
    id 10
    label "10"
  ]
  node [
    id 11
    label "11"
  ]
  node [
    id 12
    label "12"
  ]
  node [
    id 13
    label "13"
  ]
  node [
    id 14
    label "14"
  ]
  node [
    id 15
    label "15"
  ]
  node [
    id 16
    label "16"
  ]
  node [
    id 17
    label "17"
  ]
  node [
    id 18
    label "18"
  ]
  node [
    id 19
    label "19"
  ]
  node [
    id 20
    label "20"
  ]
  node [
    id 21
    label "21"
  ]
  node [
    id 22
    label "22"
  ]
  node [
    id 23
    label "23"
  ]
  node [
    id 24
    label "24"
  ]
  node [
    id 25
    label "25"
  ]
  node [
    id 26
    label "26"
  ]
  node [
    id 27
    label "27"
  ]
  node [
    id 28
    label "28"
  ]
  node [
    id 29
    label "29"
  ]
  node [
    id 30
    label "30"
  ]
  node [
    id 31
    label "31"
  ]
  node [
    id 32
    label "32"
  ]
  node [
    id 33
    label "33"
  ]
  node [
    id 34
    label "34"
  ]
  node [
    id 35
    label "35"
  ]
  node [
    id 36
    label "36"
  ]
  node [
    id 37
    label "37"
  ]
  node [
    id 38
    label "38"
  ]
  node [
    id 39
    label "39"
  ]
  edge [
    source 0
    target 12
    length 0.3685843026182
  ]
  edge [
    source 0
    target 16
    length 0.3320777593879936
  ]
  edge [
    source 0
    target 21
    length 0.4481503971455577
  ]
  edge [
    source 0
    target 28
    length 0.4204739624797653
  ]
  edge [
    source 0
    target 37
    length 0.268186959525822
  ]
  edge [
    source 1
    target 17
    length 0.3316504274705599
  ]
  edge [
    source 1
    target 22
    length 0.44785002706013716
  ]
  edge [
    source 1
    target 29
    length 0.4193190626206759
  ]
  edge [
    source 1
    target 38
    length 0.26795410296641425
  ]
  edge [
    source 2
    target 14
    length 0.3685459426288112
  ]
  edge [
    source 2
    target 18
    length 0.33195471207623733
  ]
  edge [
    source 2
    target 23
    length 0.4492233345255335
  ]
  edge [
    source 2
    target 30
    length 0.4198449988883064
  ]
  edge [
    source 2
    target 39
    length 0.2684180629953066
  ]
  edge [
    source 3
    target 15
    length 0.36878554893759297
  ]
  edge [
    source 3
    target 19
    length 0.33244233461320344
  ]
  edge [
    source 3
    target 31
    length 0.4211031666903943
  ]
  edge [
    source 4
    target 16
    length 0.3686086757824997
  ]
  edge [
    source 4
    target 20
    length 0.3321255294187824
  ]
  edge [
    source 4
    target 25
    length 0.448256512727772
  ]
  edge [
    source 4
    target 32
    length 0.4205844514740066
  ]
  edge [
    source 5
    target 17
    length 0.3683817815932769
  ]
  edge [
    source 5
    target 21
    length 0.33166044026628216
  ]
  edge [
    source 5
    target 26
    length 0.447793304478264
  ]
  edge [
    source 5
    target 33
    length 0.4193624471085183
  ]
  edge [
    source 5
    target 38
    length 0.47315960759974685
  ]
  edge [
    source 6
    target 18
    length 0.3685222992510565
  ]
  edge [
    source 6
    target 27
    length 0.44910614728116316
  ]
  edge [
    source 6
    target 34
    length 0.41974297485130757
  ]
  edge [
    source 6
    target 39
    length 0.47357374348537007
  ]
  edge [
    source 7
    target 19
    length 0.3687771574385275
  ]
  edge [
    source 7
    target 23
    length 0.3324232094618762
  ]
  edge [
    source 7
    target 35
    length 0.4210396388853688
  ]
  edge [
    source 8
    target 24
    length 0.3321723522299417
  ]
  edge [
    source 8
    target 29
    length 0.44836977129358174
  ]
  edge [
    source 8
    target 36
    length 0.42069037436477885
  ]
  edge [
    source 9
    target 21
    length 0.3683882508951424
  ]
  edge [
    source 9
    target 25
    length 0.3316758815085825
  ]
  edge [
    source 9
    target 30
    length 0.447750097317108
  ]
  edge [
    source 9
    target 37
    length 0.41941802576854437
  ]
  edge [
    source 10
    target 22
    length 0.3684995247013672
  ]
  edge [
    source 10
    target 26
    length 0.331865139626313
  ]
  edge [
    source 10
    target 31
    length 0.44898446547028326
  ]
  edge [
    source 10
    target 38
    length 0.41964791025889026
  ]
  edge [
    source 11
    target 23
    length 0.3687661479897319
  ]
  edge [
    source 11
    target 27
    length 0.33239907032281213
  ]
  edge [
    source 11
    target 39
    length 0.42096533899629596
  ]
  edge [
    source 12
    target 24
    length 0.3686561517194661
  ]
  edge [
    source 12
    target 28
    length 0.33221758742869617
  ]
  edge [
    source 12
    target 33
    length 0.4484886177195622
  ]
  edge [
    source 13
    target 25
    length 0.36839742586545865
  ]
  edge [
    source 13
    target 34
    length 0.4477210009910452
  ]
  edge [
    source 14
    target 26
    length 0.36847793091453
  ]
  edge [
    source 14
    target 30
    length 0.3318239818887695
  ]
  edge [
    source 14
    target 35
    length 0.44885995174981586
  ]
  edge [
    source 15
    target 31
    length 0.33237024656897146
  ]
  edge [
    source 16
    target 28
    length 0.368678604871198
  ]
  edge [
    source 16
    target 32
    length 0.33226061659185324
  ]
  edge [
    source 16
    target 37
    length 0.4486114214188334
  ]
  edge [
    source 17
    target 29
    length 0.3684091807176248
  ]
  edge [
    source 17
    target 33
    length 0.3317221293066538
  ]
  edge [
    source 17
    target 38
    length 0.44770641655758336
  ]
  edge [
    source 18
    target 30
    length 0.36845781370605135
  ]
  edge [
    source 18
    target 34
    length 0.3317860076464813
  ]
  edge [
    source 18
    target 39
    length 0.4487343088647805
  ]
  edge [
    source 19
    target 31
    length 0.368736910883321
  ]
  edge [
    source 19
    target 35
    length 0.33233713158730993
  ]
  edge [
    source 20
    target 32
    length 0.36869978754185834
  ]
  edge [
    source 21
    target 33
    length 0.3684233543091273
  ]
  edge [
    source 21
    target 37
    length 0.33175230076738516
  ]
  edge [
    source 22
    target 38
    length 0.33175173788067075
  ]
  edge [
    source 23
    target 35
    length 0.36871908289607513
  ]
  edge [
    source 23
    target 39
    length 0.332300177457186
  ]
  edge [
    source 24
    target 28
    length 0.5618034465655628
  ]
  edge [
    source 24
    target 36
    length 0.36871941001878905
  ]
  edge [
    source 25
    target 37
    length 0.368439752360388
  ]
  edge [
    source 26
    target 38
    length 0.3684230875928035
  ]
  edge [
    source 27
    target 39
    length 0.3686994308582821
  ]
]
